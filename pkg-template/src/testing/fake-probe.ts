// A probe for unit tests: it measures nothing, needs no page and notes what the app tells it.
import { assign } from '../labels.js';
import type { LabelChanges, Labels, Probe, Status, Tier } from '../types.js';

export interface FakeProbeOptions {
  /** What `tier()` answers. Default `high`. */
  tier?: Tier;
}

export interface FakeProbe extends Probe {
  /** Every call of a method, in order. */
  calls: { method: keyof Probe; args: unknown[] }[];
  /** The labels as they are now. */
  context: Labels;
  /** Those that were recorded or ended, each with the context that it would be filed under. */
  timings: { name: string; ms: number; context: Labels }[];
}

/** No method takes more than two arguments. */
type Method = (...args: unknown[]) => unknown;

export function fakeProbe(options?: FakeProbeOptions): FakeProbe {
  const probe = { session: 'fake', calls: [], context: {}, timings: [] } as unknown as FakeProbe;
  let isStopped = false;
  let isPaused = false;
  let hasConsent = true;

  function status(): Status {
    if (isStopped) return 'stopped';
    if (!hasConsent) return 'no-consent';
    return isPaused ? 'paused' : 'running';
  }

  function record(name: string, ms: number): void {
    if (status() === 'running') probe.timings.push({ name, ms, context: probe.context });
  }

  const nothing = (): void => {};
  const methods: Omit<Probe, 'session'> = {
    status,
    record,
    startTiming(name) {
      // `Date`, because that is the clock that fake timers move.
      const startMs = Date.now();
      let isOpen = true;
      const cancel = (): void => void (isOpen = false);
      return {
        end() {
          if (isOpen) record(name, Date.now() - startMs);
          cancel();
        },
        cancel,
      };
    },
    setContext(changes: LabelChanges) {
      const context = (probe.context = assign({} as Labels, probe.context));
      Object.keys(changes).forEach((key) => {
        const value = changes[key];
        if (value === null || value === undefined) delete context[key];
        else context[key] = String(value);
      });
    },
    ready: (callback) => callback(status()),
    flush: (done) => done?.(),
    stop(done) {
      isStopped = true;
      done?.();
    },
    pause: () => void (isPaused = true),
    resume: () => void (isPaused = false),
    setConsent: (consent) => void (hasConsent = consent),
    tier: () => options?.tier || 'high',
    snapshot: () => null,
    setDevice: nothing,
    configure: nothing,
    markLaunched: nothing,
  };

  (Object.keys(methods) as (keyof typeof methods)[]).forEach((method) => {
    (probe as unknown as Record<string, Method>)[method] = (...args) => {
      probe.calls.push({ method, args });
      return (methods[method] as Method)(args[0], args[1]);
    };
  });
  return probe;
}
