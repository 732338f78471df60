// Everything that stores or sends. It exists only while there is consent.
import { listen } from '../clock.js';
import { guard, type Report } from '../errors.js';
import type { Config } from '../options.js';
import type { Summary } from '../types.js';
import { createRemoteControl, type RemoteControl } from './control.js';
import { recoverStored } from './recover.js';
import { createOutbox } from './outbox.js';
import { createCrashMarker, type CrashMarker } from './crash-marker.js';
import { openStore } from './storage.js';

/** Shared equally among the sinks. About eight hours of one screen at the default settings. */
const OUTBOX_BYTES = 262144;

export interface Delivery {
  crashMarker: CrashMarker;
  control: RemoteControl;
  /** `done` runs when every sink has had its first attempt. */
  put(summary: Summary, isHiding: boolean, done?: () => void): void;
  setAwake(isAwake: boolean): void;
  /**
   * Leaves no timer or listener. `erase` also stops the attempts under way from storing anything.
   */
  close(erase: boolean): void;
}

export function createDelivery(
  session: string,
  config: Config,
  report: Report,
  onControl: () => void,
): Delivery {
  const store = openStore(config.persist);
  const control = createRemoteControl(store, config.app.name as string, onControl);
  const outboxes = config.sink.map((sink) =>
    createOutbox(
      sink,
      sink.persist === false ? openStore(false) : store,
      OUTBOX_BYTES / config.sink.length,
      report,
      control.handleReply,
    ),
  );
  const crashMarker = createCrashMarker(store, session, (dead) =>
    guard(report, 'internal', () => recoverStored(store, dead, session, config, outboxes)),
  );
  let isAwake = false;
  const updateOutboxes = (): void => outboxes.forEach((outbox) => outbox.setAwake(isAwake));
  const cancels = [
    listen(window, 'online', updateOutboxes),
    listen(window, 'storage', (event) =>
      outboxes.forEach((outbox) => outbox.recheck((event as StorageEvent).key)),
    ),
    crashMarker.close,
    control.close,
  ];

  return {
    crashMarker,
    control,
    put(summary, isHiding, done) {
      let waiting = outboxes.length;
      const onAttempt = (): void => {
        waiting--;
        if (!waiting) done?.();
      };
      outboxes.forEach((outbox) => outbox.put(summary, isHiding, done && onAttempt));
    },
    setAwake(awake) {
      if (awake === isAwake) return;
      isAwake = awake;
      updateOutboxes();
    },
    close(erase) {
      cancels.forEach((cancel) => cancel());
      outboxes.forEach((outbox) => outbox.close(erase));
    },
  };
}
