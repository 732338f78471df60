// The life of a plugin that listens to the page: it listens only while the probe measures.
import { type Cancel, restoreTimers } from '../clock.js';
import { demand } from '../errors.js';
import { isObject } from '../labels.js';
import type { Plugin, PluginHost } from '../types.js';

/** The `typeof` of each option. */
type OptionTypes = Record<string, string>;

export function checkOptions(plugin: string, options: unknown, types: OptionTypes): void {
  demand(isObject(options), plugin, 'given an object');
  Object.keys(options).forEach((key) => {
    const name = plugin + '.' + key;
    const type = types[key];
    const value = options[key];
    demand(type, name, 'left out: the options are ' + Object.keys(types).join(', '));
    const isValid = typeof value === type && (type !== 'number' || (value as number) > 0);
    demand(value === undefined || isValid, name, type === 'number' ? 'above 0' : 'a ' + type);
  });
}

/**
 * `listenToPage` runs each time that measuring begins, and what it returns when measuring ends. The
 * first time is while the engine loads, so that the launch is seen too. If `prepare` throws, the
 * error goes to `onError` and the plugin does nothing.
 */
export function createPagePlugin(
  name: string,
  prepare: (host: PluginHost) => void,
  listenToPage: (host: PluginHost) => Cancel,
): Plugin {
  let host: PluginHost | undefined;
  let stopListening: Cancel | undefined;

  function begin(): void {
    if (host) stopListening ||= listenToPage(host);
  }

  function end(): void {
    stopListening?.();
    stopListening = undefined;
  }

  return {
    name,
    attach(given) {
      prepare(given);
      host = given;
      if (host.status() === 'loading') begin();
    },
    start: begin,
    hide: end,
    stop: end,
    detach: end,
    timersCleared: restoreTimers,
  };
}
