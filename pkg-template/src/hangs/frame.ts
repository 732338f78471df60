// Makes frames that are small and hold no secrets.
import { debugIdOf } from './debug-ids.js';
import type { HangFrame } from './types.js';

const MAX_NAME_CHARS = 80;
const MAX_URL_CHARS = 200;

/** A cut must not leave half of a surrogate pair: a collector would refuse the whole summary. */
function wellFormed(text: string): string {
  const pairOrHalf = /[\ud800-\udbff][\udc00-\udfff]|[\ud800-\udfff]/g;
  return text.replace(pairOrHalf, (found) => (found.length === 2 ? found : '?'));
}

function cleanUrl(url: string): string {
  // A `data:` URL is the script itself, and a `blob:` URL differs on every launch.
  const opaque = /^(data|blob|javascript):/i.exec(url);
  if (opaque) return opaque[0];
  const withoutQuery = url.replace(/[?#;][^]*/, '');
  const withoutCredentials = withoutQuery.replace(/\/\/[^/]*@/, '//');
  // The end names the file, by which its source map is found.
  return wellFormed(withoutCredentials.slice(-MAX_URL_CHARS));
}

export function createFrame(name: string, url?: string, line?: number, column?: number): HangFrame {
  const cleanName = String(name).replace(/\b[a-z][\w+.-]{1,20}:\/\/\S*/gi, cleanUrl);
  return {
    name: wellFormed(cleanName.slice(0, MAX_NAME_CHARS)),
    url: url ? cleanUrl(url) : undefined,
    line,
    column,
    debugId: url ? debugIdOf(url) : undefined,
  };
}

/**
 * A function without a name goes by the start of its text, up to the first string, which could be
 * a secret.
 */
export function frameOfCallback(callback: unknown): HangFrame {
  const work =
    typeof callback === 'function' ? callback : (callback as EventListenerObject).handleEvent;
  const name = (work as { name?: string }).name;
  if (name) return createFrame(name);
  const text = Function.prototype.toString.call(work).slice(0, 4 * MAX_NAME_CHARS);
  return createFrame(text.replace(/["'`][^]*/, '').replace(/\s+/g, ' '));
}
