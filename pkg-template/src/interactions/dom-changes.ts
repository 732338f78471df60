// Tells when the DOM changes. It observes only when asked to, because that slows every change.
import { unpatched } from '../compat/where-is-the-unpatched-function.js';
import { quietly } from '../errors.js';

export interface DomWatcher {
  start(): void;
  stop(): void;
}

const EVERYTHING = { subtree: true, childList: true, attributes: true, characterData: true };
/** More than a clock or a progress bar would change at once. */
const MOST_EDITED_NODES = 8;

const isElement = (node: Node): node is Element => node.nodeType === 1;
const hasElement = (nodes: NodeList): boolean => [].some.call(nodes, isElement);

function isIgnored(node: Node | null): boolean {
  if (!node) return false;
  const isMarked = isElement(node) && node.hasAttribute('data-loopscope-ignore');
  return isMarked || node === document.head || isIgnored(node.parentNode);
}

/**
 * `onChange` gets the nodes whose text or attributes were edited, or nothing if the change was
 * larger: elements came or went, or many were edited. While `countsAnyChange`, it gets nothing
 * either, which spares the reading of the records.
 */
export function watchDom(
  countsAnyChange: () => boolean,
  onChange: (edited?: Node[]) => void,
): DomWatcher {
  function read(records: MutationRecord[]): void {
    const edited: Node[] = [];
    const mostNodes = countsAnyChange() ? 0 : MOST_EDITED_NODES;
    const isLarge = records.some((record) => {
      const { target } = record;
      if (isIgnored(target)) return false;
      if (edited.indexOf(target) < 0) edited.push(target);
      return (
        edited.length > mostNodes ||
        hasElement(record.addedNodes) ||
        hasElement(record.removedNodes)
      );
    });
    if (edited.length) onChange(isLarge ? undefined : edited);
  }

  const Observer = unpatched(window, 'MutationObserver');
  const observer = Observer && new Observer((records) => quietly(() => read(records)));
  let isOn = false;
  return {
    start() {
      if (!isOn) observer?.observe(document, EVERYTHING);
      isOn = true;
    },
    stop() {
      if (isOn) observer?.disconnect();
      isOn = false;
    },
  };
}
