// The boundary between the object that the app holds (`start.ts`) and its session (`session.ts`).
import type { Loader } from './engine/types.js';
import type { Report } from './errors.js';
import type { Device } from './identity/index.js';
import type { Config } from './options.js';
import type { Tiering } from './tier.js';
import type { Timings } from './timings.js';
import type { Labels, Settings, SinkStatus, Status, Summary } from './types.js';

export type Done = (() => void) | undefined;

export interface Session {
  timings: Timings;
  /** Provisional until storage has been read, which may hold the collector's order to stop. */
  status(): Status;
  /** Reads storage now, if its own task has not yet come. */
  openDelivery(): void;
  reconcile(): void;
  snapshot(): Summary | undefined;
  sinkStatuses(): SinkStatus[];
  setContext(context: Labels): void;
  /** Brings the stored report of an unclean exit up to date. */
  saveCrashMarker(): void;
  markLaunched(): void;
  flush(done: Done): void;
  stop(done: Done): void;
  setPaused(isPaused: boolean): void;
  configure(settings: Settings): void;
  /**
   * A withdrawal may come in the middle of a change. It ends delivery at once, and `reconcile` ends
   * the measuring.
   */
  setConsent(consent: boolean): void;
}

export interface SessionHost {
  id: string;
  config: Config;
  device: Device;
  tiering: Tiering;
  loaders: Loader[];
  report: Report;
  /** Runs a change that does not come from the app, then `reconcile`. */
  run(change?: () => void): void;
  /** The context as it will be once the calls so far have taken effect. */
  latestContext(): Labels;
  /** Called once, when the session has stopped or failed. */
  onEnd(): void;
}
