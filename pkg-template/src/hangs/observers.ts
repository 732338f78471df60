// Turns the engine's long animation frames and long tasks into claims.
import { quietly } from '../errors.js';
import { createFrame } from './frame.js';
import { createAppFrameFilter } from './own-frames.js';
import { LEAST_STALL_MS } from './stalls.js';
import type { HangFrame, HangSource, OnClaim } from './types.js';

interface ScriptTiming {
  startTime: number;
  duration: number;
  invoker: string;
  invokerType: string;
  sourceURL: string;
  sourceFunctionName: string;
  sourceCharPosition: number;
}

interface LongEntry extends PerformanceEntry {
  scripts?: ScriptTiming[];
  styleAndLayoutStart?: number;
  attribution?: { containerSrc?: string }[];
}

export interface Observers {
  /** Claims what the engine has seen but not yet delivered. */
  drain(): void;
  cancel(): void;
}

function framesOfScript(script: ScriptTiming): HangFrame[] {
  const isTopLevel = /-script$/.test(script.invokerType);
  const frame = createFrame(
    isTopLevel ? '(top level)' : script.sourceFunctionName,
    script.sourceURL,
  );
  if (script.sourceCharPosition >= 0) frame.position = script.sourceCharPosition;
  // A listener's invoker reads `IMG#id.onload` or `IMG[src=URL].onload`, and ids and URLs can be
  // the viewer's data.
  const invoker = isTopLevel ? script.invokerType : script.invoker.replace(/[#[][^]*(?=\.on)/, '');
  return [createFrame(invoker), frame].filter(createAppFrameFilter());
}

/** Naming a type that the engine lacks puts a warning on the console. */
function findEntryTypes(): string[] {
  const known = PerformanceObserver.supportedEntryTypes as readonly string[] | undefined;
  // Chromium 58 to 72 do not list theirs.
  if (!known) return 'PerformanceLongTaskTiming' in window ? ['longtask'] : [];
  return ['long-animation-frame', 'longtask'].filter((type) => known.indexOf(type) >= 0);
}

export function observeLongWork(onClaim: OnClaim): Observers {
  function claim(
    source: HangSource,
    startMs: number,
    durationMs: number,
    frames: HangFrame[],
  ): void {
    if (durationMs >= LEAST_STALL_MS)
      onClaim({ source, startMs, endMs: startMs + durationMs, frames });
  }

  function read({
    startTime,
    duration,
    scripts,
    styleAndLayoutStart,
    attribution,
  }: LongEntry): void {
    if (!scripts) {
      return claim('long-task', startTime, duration, [
        createFrame('(long task)', attribution?.[0]?.containerSrc),
      ]);
    }
    scripts.forEach((script) =>
      claim('animation-frame', script.startTime, script.duration, framesOfScript(script)),
    );
    if (!styleAndLayoutStart) return;
    const layoutMs = startTime + duration - styleAndLayoutStart;
    claim('animation-frame', styleAndLayoutStart, layoutMs, [createFrame('(style and layout)')]);
  }

  const observer = quietly(() => {
    const entryTypes = findEntryTypes();
    if (!entryTypes.length) return undefined;
    const created = new PerformanceObserver((list) =>
      quietly(() => list.getEntries().forEach(read)),
    );
    created.observe({ entryTypes });
    return created;
  });

  return {
    drain: () => quietly(() => observer?.takeRecords().forEach(read)),
    cancel: () => observer?.disconnect(),
  };
}
