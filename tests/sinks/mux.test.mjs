import assert from 'node:assert/strict';
import { test } from 'node:test';
import { loadOffline } from './support/offline.mjs';
import { until, useRig } from './support/rig.mjs';
import { signalOf, typicalSummary } from './support/summaries.mjs';

const open = useRig();
const windowOf = (seq, samples, changes) =>
  typicalSummary({
    seq,
    slices: [{ context: {}, activeMs: 0, signals: { lag: signalOf(samples) } }],
    ...changes,
  });

async function openPlayer(t) {
  const rig = await open(t);
  await rig.load('mux');
  await rig.page.evaluate(() => {
    window.video = document.querySelector('video');
    window.sink = Loopscope.muxSink({
      dimensions: {
        custom_1: 'busyShare',
        custom_2: 'hangRate',
        custom_3: 'p90',
        custom_20: (view) => [view.observedMs, view.busyMs, view.hangMs].join(),
      },
    });
    window.standIn = {
      session: '9f2c41d07be35a68',
      open: null,
      snapshot: () => window.standIn.open,
    };
    window.monitor = () => {
      const data = { env_key: 'key', custom_4: 'of the app' };
      window.mux.monitor(window.video, {
        beaconCollectionDomain: `localhost:${location.port}`,
        data,
      });
      window.video.mux.emit('play');
    };
  });
  /**
   * Ends the monitor and returns the dimensions of each view. A beacon leaves out values that have
   * not changed.
   */
  rig.views = async (count) => {
    await rig.page.evaluate(() => window.video.mux.destroy());
    const ends = () => rig.muxEvents.filter(({ e }) => e === 'viewend');
    await until(() => ends().length >= count);
    return ends().map(({ xid }) => {
      const events = rig.muxEvents
        .filter((event) => event.xid === xid)
        .sort((a, b) => a.xsqno - b.xsqno);
      const { c1, c2, c3, c4, c20 } = Object.assign({}, ...events);
      return [c1, c2, c3, c4, c20];
    });
  };
  return rig;
}

test('a view adds up its windows, without the menus before and after it', async (t) => {
  const rig = await openPlayer(t);
  const menu = [[900, 50]];
  const windows = [
    windowOf(0, menu),
    windowOf(1, menu),
    windowOf(1, [...menu, [1.5, 40]]),
    windowOf(
      2,
      [
        [1.5, 20],
        [120, 3],
      ],
      { probe: { sampleIntervalMs: 1000 } },
    ),
    windowOf(7, menu, { session: 'another' }),
    windowOf(3, [
      [1.5, 13],
      [900, 1],
    ]),
    windowOf(3, [
      [1.5, 13],
      [900, 99],
    ]),
  ];
  await rig.page.evaluate(([earlier, atStart, first, second, foreign, atEnd, later]) => {
    const { sink, standIn } = window;
    sink.send(earlier);
    window.monitor();
    standIn.open = atStart;
    sink.startView(standIn, window.video);
    [first, second, second, foreign].forEach(sink.send);
    standIn.open = atEnd;
    sink.endView();
    sink.send(later);
  }, windows);
  assert.deepEqual(await rig.views(1), [
    ['5-10%', '20-50s/h', '1-2ms', 'of the app', '50000,3500,500'],
  ]);
});

test('the figures of one view do not survive videochange', async (t) => {
  const rig = await openPlayer(t);
  await rig.page.evaluate(
    (summary) => {
      const { sink, standIn, video } = window;
      window.monitor();
      sink.startView(standIn, (data) => window.mux.updateData(video, data));
      sink.send(summary);
      sink.endView();
      video.mux.emit('videochange', { video_id: 'next' });
      sink.startView(standIn, video);
      video.mux.emit('play');
    },
    windowOf(0, [[9000, 2]]),
  );
  assert.deepEqual(await rig.views(2), [
    ['50-100%', '2000-5000s/h', '5000+ms', 'of the app', '1000,1000,1000'],
    ['none', 'none', 'none', 'of the app', 'none'],
  ]);
});

test('a player that is not monitored yet is tried again, and its window counts once', async (t) => {
  const rig = await openPlayer(t);
  const [early, late] = await rig.page.evaluate(
    async (summary) => {
      window.sink.startView(window.standIn, window.video);
      const early = await window.attempt(window.sink, summary);
      window.monitor();
      return [early, await window.attempt(window.sink, summary)];
    },
    windowOf(0, [[0.5, 4]]),
  );
  assert.deepEqual([early.retryable, late], [true, 'delivered']);
  assert.deepEqual(await rig.views(1), [['0%', '0s/h', '0-1ms', 'of the app', '2000,0,0']]);
});

test('a real stall at the end of a view reaches Mux, and no summary is stored', async (t) => {
  const rig = await openPlayer(t);
  const stored = await rig.page.evaluate(async () => {
    const { sink, video } = window;
    await window.startProbe(sink);
    // Before the monitor is there this window has to wait in the outbox.
    sink.startView(window.probe, video);
    await window.sample();
    await new Promise((resolve) => window.probe.flush(resolve));
    const keys = Object.keys(localStorage).filter((key) => key.endsWith(':mux'));
    window.monitor();
    window.block(700);
    await window.sample();
    sink.endView();
    return keys;
  });
  const [[, , , , times]] = await rig.views(1);
  assert.ok(Number(times.split(',')[2]) > 0, times);
  assert.deepEqual(stored, []);
});

test('a probe that is not measuring leaves the views untouched', () => {
  const sink = loadOffline('mux').muxSink({ dimensions: { custom_1: 'p90' } });
  const updates = [];
  for (let view = 0; view < 2; view++) {
    sink.startView({ session: 's', snapshot: () => null }, (data) => updates.push(data));
    sink.endView();
  }
  assert.deepEqual(updates, []);
});

test('a dimension can be the longest of a timing that ended during the view', () => {
  const written = [];
  const sink = loadOffline('mux').muxSink({
    dimensions: {
      custom_1: 'timing.rebuffer',
      custom_2: 'timing.constructor',
      custom_3: (_, timings) => timings.rebuffer?.count,
    },
  });
  function withRebuffers(seq, samples) {
    const summary = windowOf(seq, [[1, 10 + samples.length]]);
    summary.slices[0].signals['timing.rebuffer'] = signalOf(samples);
    return summary;
  }
  const earlier = [9000, 1];
  const probe = { session: '9f2c41d07be35a68', snapshot: () => withRebuffers(0, [earlier]) };
  const player = (data) => written.push(Object.values(data));
  sink.startView(probe, player);
  sink.send(withRebuffers(0, [earlier, [300, 2]]));
  sink.send(withRebuffers(1, [[1200, 1]]));
  sink.startView(probe, player);
  assert.deepEqual(written, [
    ['200-500ms', 'none', '2'],
    ['1000-2000ms', 'none', '3'],
    ['none', 'none', 'none'],
  ]);
});
