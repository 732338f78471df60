// Finds the id that ties a script to its source map.
//
// By the debug-id convention a script registers itself as `_debugIds[new Error().stack] = id`,
// since only a stack tells a script its own URL on every engine.
import { parseStack } from './error-stack.js';

let idsByUrl: Record<string, string> = {};
let scriptCount = 0;

export function debugIdOf(url: string): string | undefined {
  const idsByStack = (window as { _debugIds?: Record<string, string> })._debugIds || {};
  const stacks = Object.keys(idsByStack);
  if (stacks.length !== scriptCount) {
    scriptCount = stacks.length;
    idsByUrl = {};
    stacks.forEach((stack) => {
      const site = parseStack(stack, 0)[0];
      if (site) idsByUrl[site.url] = String(idsByStack[stack]);
    });
  }
  return idsByUrl[url];
}
