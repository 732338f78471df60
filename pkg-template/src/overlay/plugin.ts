// Shows the probe's figures on the set's own screen, for a TV with no inspector attached.
import { type Cancel, clearTimer, listen, setTimer } from '../clock.js';
import { demand, quietly } from '../errors.js';
import { now } from '../page/events.js';
import { checkOptions } from '../page/lifecycle.js';
import type { Plugin, PluginHost, Stall, Summary } from '../types.js';
import { BUSY, CALM, colorOf, deliveryRow, figureRows, heading, type Row } from './figures.js';
import { type Corner, createPanel, type Panel } from './panel.js';

export interface OverlayOptions {
  /** Default `top-right`. */
  corner?: Corner;
}

/** The part of the hangs plugin that names stalls. */
interface StallNamer {
  lastStall?(): { name: string; durationMs: number } | undefined;
}

const REDRAW_MS = 1000;
/** Once nothing has happened for this long, redraws thin out: they would be most of the load. */
const LIVE_MS = 10000;
const LONGEST_REST_MS = 60000;
/** Figures outlast their window for this long, so that they do not vanish when it closes. */
const MEMORY_MS = 60000;

export function overlay(options: OverlayOptions = {}): Plugin {
  let host: PluginHost;
  let panel: Panel | undefined;
  let stopListening: Cancel | undefined;
  let timer: number | undefined;
  let dueMs = 0;
  let activeMs = 0;
  let windows: { seenMs: number; summary: Summary }[] = [];
  let sampledStall: Stall | undefined;

  function recentSummaries(): Summary[] {
    const open = host.snapshot();
    windows = windows.filter(
      ({ seenMs, summary }) => summary.seq !== open?.seq && now() - seenMs < MEMORY_MS,
    );
    if (open) windows.push({ seenMs: now(), summary: open });
    return windows.map(({ summary }) => summary);
  }

  function stallRow(): Row {
    const named = (host.findPlugin('hangs') as StallNamer | undefined)?.lastStall?.();
    const stall = named || sampledStall;
    if (!stall) return [heading('last stall'), { text: 'none seen' }];
    const text = Math.round(stall.durationMs) + ' ms' + (named ? ' in ' + named.name : ' or more');
    return [heading('last stall'), { text, color: colorOf(stall.durationMs) }];
  }

  function rows(): Row[] {
    const status = host.status();
    const context = host.context();
    const color = status === 'running' ? CALM : BUSY;
    const labels = Object.keys(context).map((key) => [heading(key), { text: context[key]! }]);
    const state = { text: status + ', ' + host.tier() + ' tier', color };
    return [[{ text: 'Loopscope' }, state] as Row].concat(
      labels,
      figureRows(recentSummaries(), context),
      [stallRow(), deliveryRow(host.delivery())],
    );
  }

  function redrawIn(delayMs: number): void {
    clearTimer(timer);
    dueMs = now() + delayMs;
    timer = setTimer(() => {
      const restingMs = now() - activeMs - LIVE_MS;
      redrawIn(Math.min(Math.max(restingMs, REDRAW_MS), LONGEST_REST_MS));
      quietly(() => panel?.draw(rows()));
    }, delayMs);
  }

  function redrawSoon(): void {
    if (panel && dueMs - now() > REDRAW_MS) redrawIn(REDRAW_MS / 2);
  }

  function noteActivity(): void {
    activeMs = now();
    redrawSoon();
  }

  return {
    name: 'overlay',
    // Whatever the status: a probe that does not measure is what one most needs to be told of.
    attach(given) {
      checkOptions('overlay', options, { corner: 'string' });
      const corner = options.corner || 'top-right';
      demand(/^(top|bottom)-(left|right)$/.test(corner), 'overlay.corner', 'such as bottom-left');
      host = given;
      panel = createPanel(corner);
      stopListening = listen(window, 'keydown', noteActivity, true);
      activeMs = now();
      redrawIn(0);
    },
    detach() {
      clearTimer(timer);
      stopListening?.();
      panel?.remove();
      panel = undefined;
      windows = [];
    },
    start: noteActivity,
    stop: noteActivity,
    hide: noteActivity,
    context: noteActivity,
    close: redrawSoon,
    stall(stall) {
      sampledStall = stall;
      noteActivity();
    },
  };
}
