// What all probes on a page share, also when they come from separate copies of this script.
//
// A hot reload starts probe after probe. If each wrapped the globals for itself, each layer would
// time the one below it, and the listeners would triple with every probe.
import type { Cancel } from '../clock.js';
import type { Claim, HangFrame, HangSource, OnClaim } from './types.js';

/** Copies of different versions meet here, so a change to `PageState` needs a new name. */
const GLOBAL_NAME = '__loopscopeHangs1';

/** A span or a timer's callback that has begun and not yet returned. */
export interface OpenSpan {
  source: HangSource;
  startMs: number;
  /** Called only for work that turned out to be long, so short work costs two clock readings. */
  describe(): HangFrame[];
}

export interface Service {
  cancel: Cancel;
}

export interface PageState {
  subscribers: OnClaim[];
  /** Outermost first. */
  openSpans: OpenSpan[];
  services: Record<string, { service: Service; users: number }>;
}

/** One user's hold on a service. The last `cancel` stops it. */
export interface Lease<T> {
  service: T;
  cancel: Cancel;
}

const globals = (): Record<string, PageState | undefined> => window as never;

/** `undefined` while no plugin is in use, and on a server or in a Worker. */
export function pageState(): PageState | undefined {
  return typeof window === 'object' ? globals()[GLOBAL_NAME] : undefined;
}

/** Starts the service called `name`, unless it is running already. */
export function lease<T extends Service>(name: string, start: (page: PageState) => T): Lease<T> {
  const page = pageState() || { subscribers: [], openSpans: [], services: {} };
  Object.defineProperty(window, GLOBAL_NAME, { value: page, configurable: true });
  const entry = (page.services[name] ||= { service: start(page), users: 0 });
  entry.users++;
  return {
    service: entry.service as T,
    cancel() {
      if (--entry.users > 0) return;
      entry.service.cancel();
      delete page.services[name];
      if (!Object.keys(page.services).length) delete globals()[GLOBAL_NAME];
    },
  };
}

/** Sends every claim of the shared services to `onClaim`. */
export function subscribe(onClaim: OnClaim): Cancel {
  const { service, cancel } = lease('claims', (page) => ({ page, cancel() {} }));
  const { page } = service;
  page.subscribers = page.subscribers.concat(onClaim);
  return () => {
    page.subscribers = page.subscribers.filter((each) => each !== onClaim);
    cancel();
  };
}

export function publish(claim: Claim): void {
  pageState()?.subscribers.forEach((subscriber) => subscriber(claim));
}

export function cancelAll(cancels: Cancel[]): Cancel {
  return () => cancels.forEach((cancel) => cancel());
}
