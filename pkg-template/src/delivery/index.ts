// Everything that stores or sends. It exists only while there is consent.
import { listen } from '../clock.js';
import { guard, type Report } from '../errors.js';
import type { Config } from '../options.js';
import type { SinkStatus, Summary } from '../types.js';
import { createBacklog } from './backlog.js';
import { readOrDrawCohort } from './cohort.js';
import { createRemoteControl, type RemoteControl } from './control.js';
import { type CrashMarker, createCrashMarker } from './crash-marker.js';
import { createOutbox } from './outbox.js';
import { recoverStored } from './recover.js';
import { openStore } from './storage.js';

export interface Delivery {
  crashMarker: CrashMarker;
  control: RemoteControl;
  /** Drawn when first asked for, so a set that never measures has none. */
  cohort(): number | undefined;
  /** `done` runs when every sink has had its first attempt. */
  put(summary: Summary, isHiding: boolean, done?: () => void): void;
  status(): SinkStatus[];
  setAwake(isAwake: boolean): void;
  /** Leaves no timer or listener. `erase` also stops attempts under way from storing anything. */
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
  const backlog = createBacklog(store, config.outboxBytes);
  const host = { backlog, report, log: config.log, onReply: control.handleReply };
  const outboxes = config.sink.map((sink) =>
    createOutbox(sink, sink.persist === false ? openStore(false) : store, host),
  );
  const crashMarker = createCrashMarker(store, session, (dead) =>
    guard(report, 'internal', () => recoverStored(store, dead, session, config, outboxes)),
  );
  let cohort: number | undefined;
  let isAwake = false;
  const updateOutboxes = (): void => outboxes.forEach((outbox) => outbox.setAwake(isAwake));
  const cancels = [
    listen(window, 'online', updateOutboxes),
    listen(window, 'storage', (event) => backlog.recheck((event as StorageEvent).key)),
    crashMarker.close,
    control.close,
  ];

  return {
    crashMarker,
    control,
    cohort: () => (cohort ??= readOrDrawCohort(store)),
    put(summary, isHiding, done) {
      let waiting = outboxes.length;
      const onAttempt = (): void => {
        waiting--;
        if (!waiting) done?.();
      };
      outboxes.forEach((outbox) => outbox.put(summary, isHiding, done && onAttempt));
    },
    status: () => outboxes.map((outbox) => outbox.status()),
    setAwake(awake) {
      if (awake === isAwake) return;
      isAwake = awake;
      updateOutboxes();
    },
    close(erase) {
      // What an attempt under way, a plugin or the log does next must not reach storage again.
      if (erase) store.disable();
      cancels.forEach((cancel) => cancel());
      outboxes.forEach((outbox) => outbox.close(erase));
    },
  };
}
