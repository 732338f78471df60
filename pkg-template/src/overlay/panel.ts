// The overlay's element. It takes no focus, key or click, and needs no style sheet.
import type { Row } from './figures.js';

export type Corner = 'top-left' | 'top-right' | 'bottom-left' | 'bottom-right';

export interface Panel {
  draw(rows: Row[]): void;
  remove(): void;
}

/** Text is 27 pixels high on a 1080p page, which can be read from a sofa. */
const LINES_PER_SCREEN = 40;
const PANEL_STYLE =
  'position:fixed;z-index:2147483647;pointer-events:none;width:21em;padding:.6em .8em;' +
  'box-sizing:content-box;border-radius:.5em;background:rgba(10,12,22,.95);color:#fff;' +
  'direction:ltr;text-align:left;font:1em/1.35 sans-serif;';
const CELL_STYLE = 'display:inline-block;vertical-align:top;word-wrap:break-word;';
const HEADING_EM = 8;
/** A little under the rest of the panel, so that rounding cannot wrap a row. */
const CELLS_EM = 12.9;

function add(parent: Node, style: string): HTMLElement {
  const element = parent.appendChild(document.createElement('div'));
  // Set through the object, which a Content-Security-Policy allows.
  element.style.cssText = style;
  return element;
}

function fill(line: Node, row: Row): void {
  if (line.childNodes.length !== row.length) line.textContent = '';
  row.forEach(({ text, color = '#fff' }, index) => {
    const em = index ? CELLS_EM / (row.length - 1) : HEADING_EM;
    const align = index && row.length > 2 ? 'right' : 'left';
    const cell =
      line.childNodes[index] || add(line, `${CELL_STYLE}width:${em}em;text-align:${align}`);
    // Only what changed, since layout is most of what the overlay costs.
    if (cell.textContent !== text) cell.textContent = text;
    (cell as HTMLElement).style.color = color;
  });
}

export function createPanel(corner: Corner): Panel {
  const panel = document.createElement('div');
  // 5% from the edges, which some sets cut off.
  panel.style.cssText = PANEL_STYLE + corner.replace('-', ':5%;') + ':5%';
  panel.id = 'loopscope-overlay';
  panel.setAttribute('aria-hidden', 'true');
  panel.setAttribute('data-loopscope-ignore', '');

  return {
    draw(rows) {
      // Outside the body, which an app may transform or empty.
      if (!panel.parentNode) document.documentElement.appendChild(panel);
      panel.style.fontSize = window.innerHeight / LINES_PER_SCREEN + 'px';
      rows.forEach((row, index) => fill(panel.childNodes[index] || add(panel, ''), row));
      while (panel.childNodes[rows.length]) panel.removeChild(panel.lastChild!);
    },
    remove: () => void panel.parentNode?.removeChild(panel),
  };
}
