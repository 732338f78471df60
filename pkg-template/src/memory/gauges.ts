// The gauges beside the engine's own: the DOM, Tizen's system figures and the app's reader.
import type { Gauge } from './types.js';

interface TizenGlobals {
  tizen?: {
    systeminfo: {
      getAvailableMemory(): number;
      getPropertyValue(
        id: 'CPU',
        onValue: (cpu?: { load: number }) => void,
        onError: () => void,
      ): void;
    };
  };
}

/** Returns the bytes in use, or a thenable of them, or nothing if it cannot tell. */
export type MemoryReader = () => number | null | undefined | PromiseLike<number | null | undefined>;

export const domNodes: Gauge = (answer) =>
  answer('nodes', document.getElementsByTagName('*').length);

export const tizenAvailableMemory: Gauge = (answer) =>
  answer('available', (window as TizenGlobals).tizen?.systeminfo.getAvailableMemory());

export const tizenCpuLoad: Gauge = (answer) => {
  const { tizen } = window as TizenGlobals;
  if (!tizen) return answer();
  tizen.systeminfo.getPropertyValue(
    'CPU',
    (cpu) => answer('cpuLoad', cpu?.load),
    () => answer(),
  );
};

export function appGauge(read: MemoryReader): Gauge {
  return (answer) => {
    const result = read();
    if (!result || typeof result !== 'object') return answer('app', result);
    result.then(
      (bytes) => answer('app', bytes),
      () => answer(),
    );
  };
}
