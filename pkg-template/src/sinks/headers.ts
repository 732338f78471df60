// The `headers` option of the sinks that post to an address of the app's choice.
import { isObject } from '../labels.js';
import type { Labels } from '../types.js';
import { sinkError } from './request.js';

/** Headers in any form that `fetch` takes, or a `Map`. */
export type HeaderList =
  | Record<string, string>
  | readonly (readonly [name: string, value: string])[]
  | { forEach(visit: (value: string, name: string) => void): void };

/** A function is called for each attempt, so that it can give a fresh token. */
export type HeadersOption = HeaderList | (() => HeaderList | PromiseLike<HeaderList>);

function toLabels(list: unknown): Labels {
  const headers: Labels = {};
  const add = (value: unknown, name: string): void => {
    if (value !== undefined && value !== null) headers[name] = value as string;
  };
  if (Array.isArray(list) && list.every(Array.isArray)) {
    list.forEach((pair) => add(pair[1], pair[0]));
  } else if (!isObject(list)) {
    // Retryable, so that no summary is lost: a function may simply have no token yet.
    throw sinkError('headers must be an object, or a list of pairs', true);
  } else if (typeof list.forEach === 'function') {
    list.forEach(add);
  } else {
    Object.keys(list).forEach((name) => add(list[name], name));
  }
  return headers;
}

/** Calls `send` with this attempt's headers, at once unless they come from a promise. */
export function withHeaders(
  option: HeadersOption | undefined,
  send: (headers: Labels) => unknown,
): unknown {
  const given = typeof option === 'function' ? option() : option || {};
  const sendWith = (list: unknown): unknown => send(toLabels(list));
  const promise = given as PromiseLike<unknown> | undefined;
  return typeof promise?.then === 'function' ? promise.then(sendWith) : sendWith(given);
}
