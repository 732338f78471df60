// Rebuilds summaries from vendor events, by the rules of docs/sinks.md alone.
import assert from 'node:assert/strict';

/** Each part is `{ record, hdr(signalName) }`. */
export function rebuild(parts) {
  const found = new Map();
  for (const { record, hdr } of parts) {
    const { format, slice: index, sliceCount, summary } = JSON.parse(record);
    assert.equal(format, 1);
    for (const [name, signal] of Object.entries(summary.slices[0].signals))
      signal.hdr ??= hdr(name);
    const key = `${summary.session}:${summary.seq}`;
    if (!found.has(key)) found.set(key, Array.from({ length: sliceCount }));
    found.get(key)[index] ??= summary;
  }
  return [...found.values()].map((all) => ({
    ...all[0],
    slices: all.map((part) => part.slices[0]),
  }));
}

export function fromDatadog(attributes) {
  return rebuild(
    attributes.map(({ loopscope }) => ({
      record: loopscope.record,
      hdr: (name) => loopscope[name].hdr,
    })),
  );
}

export function fromMixpanel(events) {
  const join = (properties, name) => {
    const pieces = [...properties[name]];
    for (let list = 1; properties[`${name}_${list}`]; list++)
      pieces.push(...properties[`${name}_${list}`]);
    return pieces.join('');
  };
  return rebuild(
    events.map(({ properties }) => ({
      record: join(properties, 'record'),
      hdr: (name) => join(properties, `${name}_hdr`),
    })),
  );
}
