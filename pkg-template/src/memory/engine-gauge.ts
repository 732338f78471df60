// Reads the memory in use from the best API that the browser engine has.
import { quietly } from '../errors.js';
import { isAmount } from './log.js';
import type { Answer, Gauge, MemoryFacts } from './types.js';

/**
 * A request makes the engine collect garbage, so it is made on only this share of the rounds, at
 * random.
 */
const AGENT_CHANCE = 1 / 6;
const MAX_PARTS = 6;
const MAX_NAME_CHARS = 32;
/** Where Chromium blurs the figures, they have three significant digits and start at 10 MB. */
const COARSE_STEP_BYTES = 1e5;
/** A live figure can repeat once or twice, since it is refreshed only every 50 ms. */
const FROZEN_REPEATS = 8;

interface Measurement {
  bytes?: unknown;
  breakdown?: { bytes?: unknown; types?: unknown }[];
}

interface Globals {
  crossOriginIsolated?: boolean;
  performance: {
    measureUserAgentSpecificMemory?: () => PromiseLike<Measurement>;
    memory?: { usedJSHeapSize: number; totalJSHeapSize: number; jsHeapSizeLimit: number };
  };
}

/** The order, the number and the names of the parts are the engine's to choose. */
function largestParts({ breakdown }: Measurement): MemoryFacts {
  const parts: [string, number][] = [];
  breakdown!.forEach((entry) => {
    if (!entry || !isAmount(entry.bytes)) return;
    const types = Array.isArray(entry.types) ? entry.types.slice().sort().join('+') : '';
    const name = types.replace(/[^\w+ -]/g, '').slice(0, MAX_NAME_CHARS);
    const known = parts.filter((part) => part[0] === name)[0];
    if (known) known[1] += Math.round(entry.bytes);
    else parts.push([name, Math.round(entry.bytes)]);
  });
  return { breakdown: parts.sort((a, b) => b[1] - a[1]).slice(0, MAX_PARTS) };
}

export function engineGauge(): Gauge {
  let isAgentRefused = false;
  let lastUsed: number | undefined;
  let repeats = 0;

  function readAgent(request: () => PromiseLike<Measurement>, answer: Answer): void {
    // Stays set if the request throws or is rejected, and then the heap is read instead.
    isAgentRefused = true;
    request().then(
      (result) => {
        const bytes = quietly(() => result.bytes);
        const facts = quietly(() => largestParts(result));
        isAgentRefused = !isAmount(bytes);
        answer('agent', bytes, facts);
      },
      () => answer(),
    );
  }

  return (answer) => {
    const { crossOriginIsolated, performance } = window as unknown as Globals;
    const request =
      crossOriginIsolated && !isAgentRefused && performance.measureUserAgentSpecificMemory;
    if (request)
      return Math.random() < AGENT_CHANCE ? readAgent(request.bind(performance), answer) : answer();
    const heap = performance.memory;
    if (!heap || !isAmount(heap.usedJSHeapSize)) return answer();
    const used = heap.usedJSHeapSize;
    repeats = used === lastUsed ? repeats + 1 : 0;
    lastUsed = used;
    const facts: MemoryFacts = {};
    if (isAmount(heap.jsHeapSizeLimit)) facts.heapLimit = heap.jsHeapSizeLimit;
    if (repeats >= FROZEN_REPEATS) facts.frozen = true;
    const isCoarse =
      used % COARSE_STEP_BYTES === 0 && heap.totalJSHeapSize % COARSE_STEP_BYTES === 0;
    // A running page never has the same heap twice, so a repeat is a cached figure and would pass
    // for a level floor.
    answer(isCoarse ? 'coarseHeap' : 'heap', repeats ? undefined : used, facts);
  };
}
