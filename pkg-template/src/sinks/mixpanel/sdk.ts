// Hands events to the Mixpanel SDK that the app already runs.
import type { SinkObject, Summary } from '../../types.js';
import { EVENT_NAME } from '../events.js';
import { findSdk, type SdkSinkOptions } from '../setup.js';
import { toProperties } from './properties.js';
import { eventTime } from './time.js';

interface TrackOptions {
  transport?: 'sendBeacon';
  send_immediately?: boolean;
}

/** The part of `mixpanel-browser` that is used. */
export interface Mixpanel {
  track(name: string, properties?: Record<string, unknown>, options?: TrackOptions): unknown;
}

/** Tracks one event for each slice through the app's `mixpanel`. */
export function mixpanelSdkSink(options?: SdkSinkOptions<Mixpanel>): SinkObject {
  const { sdk: given, id } = options || {};

  /**
   * Whether the browser took every event. One that the SDK withholds, as after an opt-out, counts
   * as taken.
   */
  function track(summary: Summary, how: TrackOptions): boolean {
    // The snippet's stub and an instance before `init` both have `track`, and only `__loaded` tells
    // them apart.
    const sdk = findSdk(given, 'mixpanel', (found) => (found as { __loaded?: boolean }).__loaded);
    return toProperties(summary, eventTime(summary))
      .map((properties) => sdk.track(EVENT_NAME, properties, how))
      .every((result) => result !== false);
  }

  return {
    id: id || 'mixpanel:sdk',
    send: (summary) => void track(summary, {}),
    // The SDK's queue is written asynchronously, which a page that is going away may not live to
    // see.
    beacon: (summary) => track(summary, { transport: 'sendBeacon', send_immediately: true }),
    removesRepeats: false,
  };
}
