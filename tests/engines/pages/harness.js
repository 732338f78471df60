// What the test pages share. ES5, and loaded before the probe so that it sees the page untouched.
/* global Uint8Array */
(function () {
  // Where a polyfill for the probe's needs would land.
  var SHARED = {
    window: window,
    Math: Math,
    Object: Object,
    Number: Number,
    'Array.prototype': Array.prototype,
    'String.prototype': String.prototype,
    'Uint8Array.prototype': Uint8Array.prototype,
  };

  function sharedNames() {
    return Object.keys(SHARED).reduce(function (names, owner) {
      return names.concat(
        Object.getOwnPropertyNames(SHARED[owner]).map(function (name) {
          return owner + '.' + name;
        })
      );
    }, []);
  }

  /** Hands a value to the test. */
  function note(name, value) {
    console.log('FACT ' + JSON.stringify([name, value]));
  }

  function block(ms) {
    var end = Date.now() + ms;
    while (Date.now() < end);
  }

  /** Starts the probe and calls `then(probe)` once it runs. */
  function start(sink, then) {
    var probe = Loopscope.start({
      app: { name: 'engine-suite', version: '1.0.0' },
      sink: sink,
      sampleIntervalMs: 20,
      onError: function (error) {
        console.log('ERROR ' + error.code + ': ' + error.message);
      },
    });
    probe.ready(function () {
      if (probe.status() === 'running') return then(probe);
      console.log('ERROR the probe is ' + probe.status());
      exitSoon();
    });
  }

  /** Leaves time for a last error to reach the console. */
  function exitSoon() {
    setTimeout(function () {
      console.log('@exit');
    }, 200);
  }

  /** Stops the probe and ends the run once the last summary is out. */
  function finish(probe) {
    probe.stop(function () {
      note(
        'addedNames',
        sharedNames().filter(function (name) {
          return namesAtLoad.indexOf(name) < 0;
        })
      );
      exitSoon();
    });
  }

  /** Blocks the thread in a context of its own, then finishes. */
  function stallAndFinish(probe) {
    var began = Date.now();
    probe.setContext({ phase: 'stall' });
    block(600);
    probe.setContext({ phase: 'after' });
    note('stallMs', Date.now() - began);
    // Timers run in order of due time, so every sample that became due in the stall is taken before
    // this one.
    setTimeout(function () {
      note('drainedMs', Date.now() - began);
      finish(probe);
    }, 100);
  }

  // Otherwise a broken page would run into the launcher's time limit.
  window.addEventListener('error', exitSoon);
  window.harness = {
    note: note,
    block: block,
    start: start,
    finish: finish,
    stallAndFinish: stallAndFinish,
  };
  var namesAtLoad = sharedNames();
  note('hasWasm', typeof WebAssembly === 'object');
})();
