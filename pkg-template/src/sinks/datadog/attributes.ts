// The attributes of Datadog logs and actions.
import { assign } from '../../labels.js';
import type { Summary } from '../../types.js';
import { toEvents } from '../events.js';

/**
 * One object for each slice. All is under one key, because Datadog reserves many names at the top
 * of a log.
 */
export function toAttributes(summary: Summary): { loopscope: object }[] {
  return toEvents(summary).map(({ fields, figures, timings, labels, record }) => {
    const timing = Object.keys(timings).length ? { timing: timings } : {};
    const parts: object[] = [fields, labels, figures, timing, { record }];
    return { loopscope: parts.reduce((all, part) => assign(all, part), {}) };
  });
}
