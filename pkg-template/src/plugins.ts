// Tells plugins what happens and collects their evidence. A plugin that throws costs only itself.
import { guard, type Report } from './errors.js';
import { toJson } from './json.js';
import type { Plugin, Summary } from './types.js';

const MAX_EVIDENCE_CHARS = 16384;

export function tellPlugins(
  plugins: Plugin[],
  report: Report,
  tell: (plugin: Plugin) => void,
): void {
  plugins.forEach((plugin) => guard(report, 'callback-failed', () => tell(plugin)));
}

export function addEvidence(plugin: Plugin, summary: Summary, canWait: boolean): void {
  const json = toJson(plugin.close?.(canWait)) as string | undefined;
  if (!json) return;
  if (json.length > MAX_EVIDENCE_CHARS)
    throw new Error(plugin.name + ' gave over ' + MAX_EVIDENCE_CHARS + ' characters');
  (summary.plugins ||= {})[plugin.name] = JSON.parse(json);
}
