// Hands events to the Datadog SDK that the app already runs.
import type { SinkObject } from '../../types.js';
import { EVENT_NAME } from '../events.js';
import { findSdk, type SdkSinkOptions } from '../setup.js';
import { toAttributes } from './attributes.js';

/** The part of `DD_LOGS` that is used. */
export interface DatadogLogs {
  getInitConfiguration(): unknown;
  logger: { info(message: string, context?: object): void };
}

/** The part of `DD_RUM` that is used. */
export interface DatadogRum {
  getInitConfiguration(): unknown;
  addAction(name: string, context?: object): void;
}

function sdkSink<Sdk extends DatadogLogs | DatadogRum>(
  options: SdkSinkOptions<Sdk> | undefined,
  global: string,
  emit: (sdk: Sdk, attributes: object) => void,
): SinkObject {
  const { sdk: given, id } = options || {};
  return {
    id: id || 'datadog:' + global,
    send(summary) {
      const sdk = findSdk(given, global, (found) => found.getInitConfiguration());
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
  return sdkSink(options, 'DD_LOGS', (sdk, attributes) => sdk.logger.info(EVENT_NAME, attributes));
}

/** Adds one custom action for each slice through `DD_RUM`. */
export function datadogRumSink(options?: SdkSinkOptions<DatadogRum>): SinkObject {
  return sdkSink(options, 'DD_RUM', (sdk, attributes) => sdk.addAction(EVENT_NAME, attributes));
}
