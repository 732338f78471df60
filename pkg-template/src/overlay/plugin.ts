// Shows the probe's figures on the set's own screen, for a TV with no inspector attached.
import { type Cancel, clearTimer, listen, now, restoreTimers, setTimer } from '../clock.js';
import { demand, quietly } from '../errors.js';
import { checkOptions } from '../page/lifecycle.js';
import type { Plugin, PluginHost, Stall, Summary } from '../types.js';
import { BUSY, CALM, colorOf, deliveryRow, figureRows, heading, type Row } from './figures.js';
import { type Corner, createPanel, type Panel } from './panel.js';

export interface OverlayOptions {
  /** Default `top-right`. */
  corner?: Corner;
}

/** The part of the hangs plugin that names stalls. */
interface StallNamer {
  lastStall?(): { name: string; durationMs: number } | undefined;
}

const REDRAW_MS = 1000;
/** After a stall or a new screen. Then redraws thin out: they would be most of the load. */
const LIVE_MS = 10000;
/** A redraw would slow the very presses that it shows, so keys put it off, for up to this long. */
const LONGEST_PUT_OFF_MS = 30000;
const KEY_GAP_MS = 500;
/** By then a press has its timing. */
const AFTER_KEY_MS = 1500;
const LONGEST_REST_MS = 60000;
/** Figures outlast their window for this long, so that they do not vanish when it closes. */
const MEMORY_MS = 60000;

export function overlay(options: OverlayOptions = {}): Plugin {
  let host: PluginHost;
  let panel: Panel | undefined;
  let stopListening: Cancel | undefined;
  let timer: number | undefined;
  let dueMs = 0;
  let activeMs = 0;
  /** Of the first key since the last redraw. */
  let firstKeyMs: number | undefined;
  let screen: string | undefined;
  let windows: { seenMs: number; summary: Summary }[] = [];
  let sampledStall: Stall | undefined;

  function recentSummaries(): Summary[] {
    const open = host.snapshot();
    windows = windows.filter(
      ({ seenMs, summary }) => summary.seq !== open?.seq && now() - seenMs < MEMORY_MS,
    );
    if (open) windows.push({ seenMs: now(), summary: open });
    return windows.map(({ summary }) => summary);
  }

  function stallRow(): Row {
    const named = (host.findPlugin('hangs') as StallNamer | undefined)?.lastStall?.();
    const stall = named || sampledStall;
    if (!stall) return [heading('last stall'), { text: 'none seen' }];
    const text = Math.round(stall.durationMs) + ' ms' + (named ? ' in ' + named.name : ' or more');
    return [heading('last stall'), { text, color: colorOf(stall.durationMs) }];
  }

  function rows(): Row[] {
    const status = host.status();
    const context = host.context();
    const color = status === 'running' ? CALM : BUSY;
    const labels = Object.keys(context).map((key) => [heading(key), { text: context[key]! }]);
    const state = { text: status + ', ' + host.tier() + ' tier', color };
    return [[{ text: 'Loopscope' }, state] as Row].concat(
      labels,
      figureRows(recentSummaries(), context),
      [stallRow(), deliveryRow(host.delivery())],
    );
  }

  function redrawIn(delayMs: number): void {
    dueMs = now() + delayMs;
    timer = setTimer(redraw, delayMs, timer);
  }

  function redraw(): void {
    firstKeyMs = undefined;
    redrawIn(Math.min(Math.max(now() - activeMs - LIVE_MS, REDRAW_MS), LONGEST_REST_MS));
    quietly(() => panel?.draw(rows()));
  }

  function redrawSoon(): void {
    if (panel && dueMs - now() > AFTER_KEY_MS) redrawIn(REDRAW_MS);
  }

  function noteKey(): void {
    const nowMs = now();
    firstKeyMs ??= nowMs;
    const isPutOff = dueMs - nowMs < KEY_GAP_MS && nowMs - firstKeyMs < LONGEST_PUT_OFF_MS;
    if (isPutOff || dueMs - nowMs > AFTER_KEY_MS) redrawIn(AFTER_KEY_MS);
  }

  function noteActivity(): void {
    activeMs = now();
    redrawSoon();
  }

  return {
    name: 'overlay',
    // Whatever the status: a probe that does not measure is what one most needs to be told of.
    attach(given) {
      checkOptions('overlay', options, { corner: 'string' });
      const corner = options.corner || 'top-right';
      demand(/^(top|bottom)-(left|right)$/.test(corner), 'overlay.corner', 'such as bottom-left');
      host = given;
      panel = createPanel(corner);
      stopListening = listen(window, 'keydown', noteKey, true);
      activeMs = now();
      redrawIn(0);
    },
    detach() {
      clearTimer(timer);
      stopListening?.();
      panel?.remove();
      panel = undefined;
      windows = [];
    },
    start: noteActivity,
    stop: noteActivity,
    hide: noteActivity,
    context(labels) {
      if (labels.screen !== screen) activeMs = now();
      screen = labels.screen;
      redrawSoon();
    },
    timersCleared: restoreTimers,
    close: redrawSoon,
    stall(stall) {
      sampledStall = stall;
      noteActivity();
    },
  };
}
