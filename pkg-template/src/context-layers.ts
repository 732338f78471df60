// The context, in two layers: the labels that plugins set, under those that the app sets.
import { toJson } from './json.js';
import { change, merge } from './labels.js';
import type { Labels } from './types.js';

/** With the app's 24, a context stays under the 40 labels that the collector takes. */
const MAX_PLUGIN_LABELS = 12;

/** The setters throw an `invalid-option` error for wrong changes, and then change nothing. */
export interface ContextLayers {
  /** The same object for as long as the labels are the same. */
  current(): Labels;
  setByApp(changes: unknown): void;
  setByPlugin(changes: unknown): void;
}

export function createContextLayers(initial: Labels): ContextLayers {
  let ofApp = initial;
  let ofPlugins: Labels = {};
  let current = initial;

  function update(): void {
    const merged = merge(ofPlugins, ofApp);
    if (toJson(merged) !== toJson(current)) current = merged;
  }

  return {
    current: () => current,
    setByApp(changes) {
      ofApp = change('context', ofApp, changes);
      update();
    },
    setByPlugin(changes) {
      ofPlugins = change('context', ofPlugins, changes, MAX_PLUGIN_LABELS);
      update();
    },
  };
}
