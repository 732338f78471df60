// Writes the figures of a video view into its custom dimensions, through the app's `mux-embed`.
import { quietly } from '../../errors.js';
import type { Labels, Probe, SinkObject } from '../../types.js';
import { sinkError } from '../request.js';
import { areDimensions, type Dimensions, DIMENSIONS_RULE, toData } from './dimensions.js';
import { createView, type View } from './view.js';

export interface MuxSinkOptions {
  /** No default, because the app may use any of them for something else. */
  dimensions: Dimensions;
  /** Set it to use two Mux sinks. */
  id?: string;
}

/**
 * The monitored element or player, which has a `mux`; or a function that calls
 * `mux.updateData(id, data)`.
 */
export type MuxPlayer = object | ((data: Labels) => void);

/** No method but `send` throws. */
export interface MuxSink extends SinkObject {
  /** Call it after `mux.monitor`, and after each `videochange` or `programchange`. */
  startView(probe: Probe, player: MuxPlayer): void;
  /** Writes the view's last figures. Call it before `videochange`, `programchange` or `destroy`. */
  endView(): void;
}

interface Monitor {
  deleted?: boolean;
  updateData?: (data: Labels) => void;
}

function update(player: MuxPlayer, data: Labels): void {
  if (typeof player === 'function') return void player(data);
  const { mux } = Object(player) as { mux?: Monitor };
  // A destroyed monitor has ended its view, and would log an error in the host's console.
  if (mux && mux.deleted) return;
  if (!mux || !mux.updateData)
    throw sinkError('mux-embed 5.4 or later does not monitor the player yet', true);
  mux.updateData(data);
}

export function muxSink(options: MuxSinkOptions): MuxSink {
  const { dimensions, id } = options || {};
  let current: { probe: Probe; player: MuxPlayer; view: View } | undefined;
  let hasWritten = false;
  /** By session. A lower `seq` is a retry, whose samples have been counted. */
  const nextSeq: Record<string, number> = {};

  function write(player: MuxPlayer, view: View): void {
    const figures = view.figures();
    const timings = view.timings();
    if (!figures && !Object.keys(timings).length) return;
    hasWritten = true;
    update(player, toData(dimensions, figures, timings));
  }

  return {
    id: id || 'mux',
    // A summary that outlives its page has no view to go to.
    persist: false,
    send(summary) {
      if (!areDimensions(dimensions)) throw sinkError('muxSink: ' + DIMENSIONS_RULE, false);
      const isNew = summary.seq >= (nextSeq[summary.session] || 0);
      if (isNew) nextSeq[summary.session] = summary.seq + 1;
      // Time in menus belongs to no view.
      if (!current) return;
      if (isNew) current.view.add(summary);
      write(current.player, current.view);
    },
    startView(probe, player) {
      current = quietly(() => ({
        probe,
        player,
        view: createView(probe.session, probe.snapshot()),
      }));
      // Mux carries values over into the next view.
      if (hasWritten)
        quietly(() => update(player, toData(dimensions, undefined, Object.create(null))));
    },
    endView() {
      const ended = current;
      current = undefined;
      quietly(() => {
        // With no open window the last one has been written, or consent has gone.
        const open = ended && areDimensions(dimensions) && ended.probe.snapshot();
        if (!open) return;
        ended.view.add(open);
        write(ended.player, ended.view);
      });
    },
  };
}
