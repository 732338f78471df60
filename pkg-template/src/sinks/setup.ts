// What the vendor sinks share in checking their options and finding the app's SDK.
import { quietly } from '../errors.js';
import type { SinkObject } from '../types.js';
import { sinkError } from './request.js';

export interface SdkSinkOptions<Sdk> {
  /** The SDK, or a function that returns it once it is there. Default: its global. */
  sdk?: Sdk | (() => Sdk | null | undefined);
  /** Finds the stored summaries of earlier launches. Set it to use two sinks of one kind. */
  id?: string;
}

export function isText(value: unknown): value is string {
  return typeof value === 'string' && value !== '';
}

export function isHttpUrl(value: unknown): value is string {
  return isText(value) && /^(https?:\/\/[^/\s]|\/)\S*$/i.test(value);
}

/**
 * Stands in for a sink with a wrong option: `onError` hears which, and the app's other sinks carry
 * on.
 */
export function refusingSink(name: string, problem: string): SinkObject {
  return {
    id: name + ':refused',
    persist: false,
    send() {
      throw sinkError(name + ': ' + problem, false);
    },
  };
}

/**
 * Looks afresh on every attempt, because a loader snippet replaces its global. Throws a retryable
 * error until ready.
 */
export function findSdk<Sdk>(
  given: SdkSinkOptions<Sdk>['sdk'],
  global: string,
  isReady: (sdk: Sdk) => unknown,
): Sdk {
  const sdk = quietly(() => {
    const found = (
      typeof given === 'function' ? (given as () => Sdk)() : given || window[global as never]
    ) as Sdk;
    return isReady(found) ? found : undefined;
  });
  if (!sdk) throw sinkError(global + ' is not loaded and initialised yet', true);
  return sdk;
}
