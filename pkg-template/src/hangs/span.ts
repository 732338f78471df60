// Times stretches of synchronous work, and tells the running plugins of the long ones.
import { pageClock } from '../clock.js';
import { quietly } from '../errors.js';
import { createFrame } from './frame.js';
import { named } from './own-frames.js';
import { type OpenSpan, pageState, publish } from './shared.js';
import { LEAST_STALL_MS } from './stalls.js';
import type { HangFrame, HangSource } from './types.js';

/** Claims the time since `span` began, if it is long, as called from the spans in `outer`. */
export function claimIfLong(span: OpenSpan, outer = pageState()?.openSpans || []): void {
  const { source, startMs } = span;
  const endMs = pageClock().now();
  if (endMs - startMs < LEAST_STALL_MS) return;
  quietly(() => {
    const spans = outer.concat(span);
    const frames = spans.reduce<HangFrame[]>((all, each) => all.concat(each.describe()), []);
    publish({ source, startMs, endMs, frames });
  });
}

/** Claims the spans that are still running, as when the app calls `flush` at the end of one. */
export function claimOpenSpans(): void {
  const outer = pageState()?.openSpans.slice() || [];
  for (let span = outer.pop(); span; span = outer.pop()) claimIfLong(span, outer);
}

/** Returns the list to give to `endSpan`, or `undefined` while no plugin is measuring. */
export function beginSpan(source: HangSource, describe: () => HangFrame[]): OpenSpan[] | undefined {
  const page = pageState();
  if (!page?.subscribers.length) return undefined;
  page.openSpans.push({ source, startMs: pageClock().now(), describe });
  return page.openSpans;
}

export function endSpan(openSpans: OpenSpan[] | undefined): void {
  if (openSpans) claimIfLong(openSpans.pop()!, openSpans);
}

/**
 * Runs `work` now, and returns or throws what it does. If it blocks for 50 ms or more, the time
 * goes to `name`.
 */
export const span = named({
  __loopscopeWrapper<T>(name: string, work: () => T): T {
    const openSpans = beginSpan('span', () => [createFrame(name)]);
    try {
      return work();
    } finally {
      endSpan(openSpans);
    }
  },
});
