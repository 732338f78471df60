// Keeps every exception away from the host page.
import type { ErrorCode, LoopscopeError } from './types.js';

export type Report = (error: LoopscopeError) => void;

export const PREFIX = 'Loopscope: ';

/** The message of whatever was thrown. Empty if it has none. */
export function describe(thrown: unknown): string {
  return quietly(() => String((thrown as Error).message || thrown || '')) || '';
}

export function createError(code: ErrorCode, message: string, cause?: unknown): LoopscopeError {
  const detail = describe(cause);
  const error = new Error(PREFIX + message + (detail && ': ' + detail)) as LoopscopeError;
  error.code = code;
  error.cause = cause;
  return error;
}

/** Throws unless the option called `name` is as it must be. */
export function demand(isValid: unknown, name: string, rule: string): asserts isValid {
  if (isValid) return;
  const error = createError('invalid-option', name + ' must be ' + rule);
  error.option = name;
  throw error;
}

/** Runs work whose failure is normal, such as a device API that needs a privilege. */
export function quietly<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}

/**
 * The one guard: runs `work` and reports what it throws, under `code` unless it is a refused
 * option.
 */
export function guard<T, A>(
  report: Report,
  code: ErrorCode,
  work: (argument: A) => T,
  argument?: A,
): T | undefined {
  try {
    return work(argument as A);
  } catch (thrown) {
    const isRefusal = quietly(() => (thrown as LoopscopeError).code === 'invalid-option');
    report(isRefusal ? (thrown as LoopscopeError) : createError(code, code, thrown));
    return undefined;
  }
}

/**
 * Passes each value to the app's `handler`, else to a method of the console. A value that comes
 * while one is being handled is dropped, because the handler may call the probe.
 */
export function createOutput<T>(handler: unknown, method: 'error' | 'log'): (value: T) => void {
  let isBusy = false;
  return (value) => {
    if (isBusy) return;
    isBusy = true;
    quietly(() => (typeof handler === 'function' ? handler(value) : console[method](value)));
    isBusy = false;
  };
}

export function createReport(onError: unknown): Report {
  return createOutput(onError, 'error');
}
