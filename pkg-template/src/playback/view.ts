// One viewing of a video, whatever plays it: times its start and each rebuffer.
import { type Cancel, clearTimer, now, setTimer } from '../clock.js';
import type { PluginHost, Stall, Timing } from '../types.js';

export interface View {
  /** Does nothing once the video has been requested, so a resume after a pause is no start. */
  requested(): void;
  playing(): void;
  /** `sinceMs` is when the picture stopped, if that was before now. */
  buffering(sinceMs?: number): void;
  seeking(): void;
  paused(): void;
  ended(): void;
  stall(stall: Stall): void;
  isPlaying(): boolean;
  stop: Cancel;
}

/** Only from `playing` can a video rebuffer: the wait after a seek or a pause is none. */
type State = 'none' | 'starting' | 'playing' | 'rebuffering' | 'interrupted';

/** A hang, as for the hang rate. Shorter stalls are everywhere on a TV, and drain no buffer. */
const HANG_MS = 250;
/** A hang can drain the buffer and be over just before the picture stops. */
const HANG_LEAD_MS = 1000;
/** The probe may tell of a long stall half a second after its end. */
const STALL_NEWS_MS = 600;

export function createView(host: PluginHost): View {
  let state: State = 'none';
  let start: Timing | undefined;
  let rebufferStartMs = 0;
  let hangs: Stall[] = [];
  const timers: number[] = [];

  function recordRebuffer(fromMs: number, toMs: number): void {
    host.record('rebuffer', toMs - fromMs);
    const coincides = ({ startMs, durationMs }: Stall): boolean =>
      startMs < toMs && startMs + durationMs > fromMs - HANG_LEAD_MS;
    const recordCause = (): void => {
      timers.shift();
      const name = hangs.some(coincides) ? 'rebuffer-with-stall' : 'rebuffer-without-stall';
      host.record(name, toMs - fromMs);
    };
    timers.push(setTimer(recordCause, STALL_NEWS_MS));
  }

  function enter(next: State): void {
    const before = state;
    state = next;
    // Also if the viewer gives up, since those are the longest.
    if (before === 'rebuffering') recordRebuffer(rebufferStartMs, now());
    if (before === 'starting' && next === 'playing') start?.end();
    else if (before === 'starting') start?.cancel();
  }

  return {
    requested() {
      if (state !== 'none') return;
      state = 'starting';
      start = host.startTiming('video-start');
    },
    playing: () => enter('playing'),
    buffering(sinceMs) {
      if (state !== 'playing') return;
      state = 'rebuffering';
      rebufferStartMs = Math.min(sinceMs ?? Infinity, now());
    },
    seeking() {
      // Going to where the viewer left off is part of the start.
      if (state !== 'starting' && state !== 'none') enter('interrupted');
    },
    paused: () => enter(state === 'starting' || state === 'none' ? 'none' : 'interrupted'),
    ended: () => enter('none'),
    stall(stall) {
      if (stall.durationMs >= HANG_MS) hangs = hangs.slice(-7).concat(stall);
    },
    isPlaying: () => state === 'playing',
    stop() {
      // After a hide, the probe counts a rebuffer that ends here as dropped.
      enter('none');
      timers.forEach(clearTimer);
    },
  };
}
