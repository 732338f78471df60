// Everything that stores or sends. It exists only while there is consent.
import { listen } from '../clock.js';
import { guard, type Report } from '../errors.js';
import type { Config } from '../options.js';
import type { Summary } from '../types.js';
import { createRemoteControl, type RemoteControl } from './control.js';
import { adoptLeftovers } from './leftovers.js';
import { createOutbox } from './outbox.js';
import { createPresence, type Presence } from './presence.js';
import { openStore } from './storage.js';

/** Shared equally among the sinks. About eight hours of one screen at the default settings. */
const OUTBOX_BYTES = 262144;

export interface Delivery {
  presence: Presence;
  control: RemoteControl;
  /** `done` runs when every sink has had its first attempt. */
  put(summary: Summary, isHiding: boolean, done?: () => void): void;
  setAwake(isAwake: boolean): void;
  /** Leaves no timer or listener. `forget` also stops the attempts under way from storing anything. */
  close(forget: boolean): void;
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
      control.hear,
    ),
  );
  const presence = createPresence(store, session, (dead) =>
    guard(report, 'internal', () => adoptLeftovers(store, dead, session, config, outboxes)),
  );
  let isAwake = false;
  const rouse = (): void => outboxes.forEach((outbox) => outbox.setAwake(isAwake));
  const cancels = [
    listen(window, 'online', rouse),
    listen(window, 'storage', (event) =>
      outboxes.forEach((outbox) => outbox.recheck((event as StorageEvent).key)),
    ),
    presence.close,
    control.close,
  ];

  return {
    presence,
    control,
    put(summary, isHiding, done) {
      let waiting = outboxes.length;
      outboxes.forEach((outbox) =>
        outbox.put(summary, isHiding, done && (() => --waiting || done())),
      );
    },
    setAwake(awake) {
      if (awake === isAwake) return;
      isAwake = awake;
      rouse();
    },
    close(forget) {
      cancels.forEach((cancel) => cancel());
      outboxes.forEach((outbox) => outbox.close(forget));
    },
  };
}
