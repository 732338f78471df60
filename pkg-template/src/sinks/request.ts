// HTTP for sinks. It uses XMLHttpRequest, because old engines lack `fetch` or fail it in packaged
// apps.
import type { Labels, SinkError } from '../types.js';

const REQUEST_TIMEOUT_MS = 20000;

/** Enough of a promise for the outbox and for `await`, on engines that have none. */
export interface Thenable {
  then(onValue: (value: unknown) => void, onError: (error: SinkError) => void): void;
}

export function sinkError(message: string, retryable: boolean): SinkError {
  const error: SinkError = new Error(message);
  error.retryable = retryable;
  return error;
}

/** Which statuses are tried again, unless a sink knows better. */
export function isTemporary(status: number): boolean {
  return status === 408 || status === 429 || status >= 500;
}

function statusError(request: XMLHttpRequest, isRetryable: typeof isTemporary): SinkError {
  const { status } = request;
  const error = sinkError(
    status ? 'HTTP ' + status : 'no response',
    !status || isRetryable(status),
  );
  // Asking for a header that CORS hides would log an error in the host's console.
  const header = (name: string): string =>
    (new RegExp('^' + name + ': *(.*)', 'im').exec(request.getAllResponseHeaders()) || [])[1] || '';
  const retryAfter = header('retry-after');
  // A date is on the server's clock, and the device's may be years off.
  if (retryAfter)
    error.retryAfterMs =
      Number(retryAfter) * 1000 ||
      Date.parse(retryAfter) - (Date.parse(header('date')) || Date.now());
  return error;
}

/**
 * Posts `body`, as `text/plain` unless `headers` say otherwise. A 2xx resolves to what `read` makes
 * of its text.
 */
export function post(
  url: string,
  body: string | Uint8Array<ArrayBuffer>,
  headers: Labels,
  read: (text: string) => unknown,
  isRetryable = isTemporary,
): Thenable {
  const request = new XMLHttpRequest();
  const waiting: (() => void)[] = [];
  let isOver = false;
  request.open('POST', url);
  request.timeout = REQUEST_TIMEOUT_MS;
  const names = Object.keys(headers);
  // WebKit 538 would label the text `application/xml`, which is no type that is spared a preflight.
  if (!names.length) request.setRequestHeader('Content-Type', 'text/plain;charset=UTF-8');
  names.forEach((name) => request.setRequestHeader(name, headers[name]!));
  request.onreadystatechange = () => {
    isOver = request.readyState === 4;
    if (isOver) waiting.splice(0, waiting.length).forEach((settle) => settle());
  };
  request.send(body);
  return {
    then(onValue, onError) {
      const settle = (): void => {
        let value;
        try {
          if (request.status < 200 || request.status > 299) throw statusError(request, isRetryable);
          value = read(request.responseText);
        } catch (error) {
          return onError(error as SinkError);
        }
        onValue(value);
      };
      if (isOver) settle();
      else waiting.push(settle);
    },
  };
}

/** Whether the browser took `body`. Always a string: Chromium 56 to 77 throws on a JSON `Blob`. */
export function beacon(url: string, body: string): boolean {
  return 'sendBeacon' in navigator && navigator.sendBeacon(url, body);
}
