// Picks the labels that tell one series from another. They have the names that `report --by` uses.
import type { Labels, Slice, Summary } from '../../types.js';

export const DEFAULT_BY = ['version', 'env', 'platform', 'model', 'screen'];

const OF_APP = ['version', 'env', 'build'];
const OF_DEVICE = ['platform', 'brand', 'model', 'chipset', 'firmware'];
const OF_CONTEXT = ['screen', 'playback', 'activity'];
const OTHERS = ['tier', 'engine'];
const ANY_LABEL = /^(context|tags|device)\.(.+)$/;
const NAMES = OF_APP.concat(OF_DEVICE, OF_CONTEXT, OTHERS);

export const BY_RULE = `by must list ${NAMES.join(', ')}, context.KEY, tags.KEY or device.KEY`;

export function isDimension(name: unknown): boolean {
  return NAMES.indexOf(name as string) >= 0 || ANY_LABEL.test(name as string);
}

function valueOf(name: string, summary: Summary, slice: Slice): unknown {
  const groups = { context: slice.context, tags: summary.tags, device: summary.device };
  const path = ANY_LABEL.exec(name);
  if (path) return groups[path[1] as keyof typeof groups]?.[path[2]!];
  if (name === 'tier') return summary.tier;
  if (name === 'engine') return summary.probe.engine;
  return OF_APP.indexOf(name) >= 0 ? summary.app[name as 'version'] : summary.device[name];
}

/** A missing value is no attribute. */
export function attributesOf(by: readonly string[], summary: Summary, slice: Slice): Labels {
  const attributes: Labels = {};
  by.forEach((given) => {
    const name = OF_CONTEXT.indexOf(given) >= 0 ? 'context.' + given : given;
    const value = valueOf(name, summary, slice);
    if (value && typeof value === 'string') attributes[name] = value;
  });
  return attributes;
}
