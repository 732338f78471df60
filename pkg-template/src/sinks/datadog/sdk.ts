// Hands events to the Datadog SDK that the app already runs.
import type { SinkObject, Summary } from '../../types.js';
import { EVENT_NAME } from '../events.js';
import { sinkError } from '../request.js';
import { findSdk, type SdkSinkOptions } from '../setup.js';
import { toAttributes } from './attributes.js';

interface DatadogSdk {
  /** Answers once `init` has been called, whether or not the SDK then started. */
  getInitConfiguration(): unknown;
  /** Answers if a session was being tracked at that time of `performance.now()`, or is now. */
  getInternalContext?(startTime?: number): unknown;
}

/** The part of `DD_LOGS` that is used. */
export interface DatadogLogs extends DatadogSdk {
  logger: { info(message: string, context?: object): void };
}

/** The part of `DD_RUM` that is used. */
export interface DatadogRum extends DatadogSdk {
  addAction(name: string, context?: object): void;
}

/** The SDK opens its session some tasks after `init`. */
const SDK_START_MS = 5000;

const NO_SESSION =
  ' has no session, so it would drop the events. The session has expired, is sampled out or lacks' +
  " consent; or there are no cookies, as on file://, and init needs sessionPersistence: 'local-storage'";

function hasSession(sdk: DatadogSdk, startTime?: number): boolean {
  return !sdk.getInternalContext || !!sdk.getInternalContext(startTime);
}

function sdkSink<Sdk extends DatadogSdk>(
  options: SdkSinkOptions<Sdk> | undefined,
  global: string,
  keepsEvents: (sdk: Sdk) => boolean,
  emit: (sdk: Sdk, attributes: object) => void,
): SinkObject {
  const { sdk: given, id } = options || {};
  const createdAt = Date.now();

  /** What an earlier launch left is tried at once, when an SDK that is well may not be ready. */
  const isEarly = ({ start, durationMs }: Summary): boolean =>
    start + durationMs < createdAt && Math.abs(Date.now() - createdAt) < SDK_START_MS;

  return {
    id: id || 'datadog:' + global,
    send(summary) {
      const sdk = findSdk(given, global, (found) => found.getInitConfiguration());
      if (!keepsEvents(sdk)) {
        const error = sinkError(global + NO_SESSION, true);
        error.expected = isEarly(summary);
        throw error;
      }
      toAttributes(summary).forEach((attributes) => emit(sdk, attributes));
    },
    // The SDK empties its batch on hide before the probe hears of it, and keeps the next batch only
    // in memory, where a suspended app loses it. So this beacon sends nothing, and the outbox holds
    // the summary for its one real attempt.
    beacon: () => true,
    removesRepeats: true,
  };
}

/** Logs one message for each slice through `DD_LOGS`. */
export function datadogLogsSink(options?: SdkSinkOptions<DatadogLogs>): SinkObject {
  let hasStarted = false;
  // Logs outlive their session, so it is enough that there has been one, as from the page's start.
  const keepsLogs = (sdk: DatadogLogs): boolean =>
    (hasStarted ||= hasSession(sdk) || hasSession(sdk, 0));
  return sdkSink(options, 'DD_LOGS', keepsLogs, (sdk, attributes) =>
    sdk.logger.info(EVENT_NAME, attributes),
  );
}

/** Adds one custom action for each slice through `DD_RUM`. */
export function datadogRumSink(options?: SdkSinkOptions<DatadogRum>): SinkObject {
  return sdkSink(options, 'DD_RUM', hasSession, (sdk, attributes) =>
    sdk.addAction(EVENT_NAME, attributes),
  );
}
