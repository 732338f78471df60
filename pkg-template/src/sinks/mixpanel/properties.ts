// The properties of Mixpanel events, inside its limits.
import { assign } from '../../labels.js';
import type { Summary } from '../../types.js';
import { type Fields, toEvents } from '../events.js';

export type Properties = Record<string, unknown>;

const MAX_STRING_BYTES = 255;
/** A list may weigh 8 KB. This many pieces fit even if JSON escapes every character. */
const PIECES_PER_LIST = 15;
/** Of Mixpanel's 254, the rest is for its SDK and the app's super properties. */
const MAX_PROPERTIES = 200;

/**
 * Cuts between characters, where Mixpanel might cut inside one. Its SDK writes a surrogate pair as
 * invalid UTF-8.
 */
function fit(text: string): string {
  let bytes = 0;
  return text.replace(/[\ud800-\udbff][\udc00-\udfff]/g, '\ufffd').replace(/[^]/g, (character) => {
    bytes += character < '\x80' ? 1 : character < '\u0800' ? 2 : 3;
    return bytes > MAX_STRING_BYTES ? '' : character;
  });
}

/** Equal JSON in which a character is a byte, so that it can be split anywhere. */
function toAscii(json: string): string {
  return json.replace(
    /[^ -~]/g,
    (unit) => '\\u' + ('000' + unit.charCodeAt(0).toString(16)).slice(-4),
  );
}

/** Spreads ASCII `text` over the lists `name`, `name_1`, `name_2` and so on. */
function putPieces(properties: Properties, name: string, text: string): void {
  const pieces = text.match(new RegExp(`.{1,${MAX_STRING_BYTES}}`, 'g')) || [];
  for (let list = 0; pieces.length; list++) {
    properties[list ? name + '_' + list : name] = pieces.splice(0, PIECES_PER_LIST);
  }
}

function eachField(
  groups: Record<string, Fields>,
  visit: (name: string, value: Fields[string], key: string) => void,
): void {
  Object.keys(groups).forEach((group) => {
    const fields = groups[group]!;
    Object.keys(fields).forEach((key) => visit(group + '_' + key, fields[key]!, key));
  });
}

/**
 * One object for each slice. A label's name starts with its group, so it is never one that Mixpanel
 * reserves.
 */
export function toProperties(summary: Summary, time: number | undefined): Properties[] {
  return toEvents(summary).map(({ fields, figures, timings, labels, record }, index) => {
    const properties = assign<Properties>(
      { $insert_id: [summary.session, summary.seq, index].join('-') },
      fields,
    );
    if (time) properties.time = time;
    putPieces(properties, 'record', toAscii(record));
    eachField(figures, (name, value, key) => {
      if (key === 'hdr') putPieces(properties, name, value as string);
      else properties[name] = value;
    });
    eachField(timings, (name, value) => (properties['timing_' + name] = value));
    // Labels go last, because one that finds no room is still in the record.
    let room = MAX_PROPERTIES - Object.keys(properties).length;
    eachField(labels, (name, value) => {
      if (room-- > 0) properties[name] = fit(value as string);
    });
    return properties;
  });
}
