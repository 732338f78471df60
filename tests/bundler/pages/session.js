// Runs a planted app under the probe, and notes what the app logged. ES5, without checkpoints.
/* global app, harness */
(function () {
  var ROUNDS = 6;
  var LEAST_PARSE_MS = 80;

  /** Three times over, since a busy machine can make any one parse slow. */
  function isSlow(text) {
    return [1, 2, 3].every(function () {
      var began = Date.now();
      JSON.parse(text);
      return Date.now() - began >= LEAST_PARSE_MS;
    });
  }

  /** So large that one call of `JSON.parse` is a stall on this engine. */
  function makeCatalog() {
    var items = '{"id":1,"name":"A title","tags":["drama","new"]}';
    while (!isSlow('[' + items + ']')) {
      items += ',' + items;
    }
    return '[' + items + ']';
  }

  function fail(error) {
    console.log('ERROR ' + error + ' ' + error.stack);
    console.log('@exit');
  }

  var longTasksMs = 0;

  function logLongTasks() {
    if (!window.PerformanceLongTaskTiming) return;
    new PerformanceObserver(function (list) {
      list.getEntries().forEach(function (task) {
        longTasksMs += task.duration;
      });
    }).observe({ entryTypes: ['longtask'] });
  }

  function finish(probe) {
    harness.note('longTasksMs', longTasksMs);
    harness.note('tookMs', app.tookMs);
    harness.finish(probe);
  }

  /** The first frames of a canvas can block for long where there is no GPU. */
  function afterFrames(count, then) {
    if (!count) return then();
    requestAnimationFrame(function () {
      afterFrames(count - 1, then);
    });
  }

  function measure(catalog) {
    logLongTasks();
    var probe = Loopscope.start({
      app: { name: 'planted', version: '1.0.0' },
      sink: Loopscope.httpSink('/v1/summaries'),
      plugins: [Loopscope.hangs()],
    });
    function round(left) {
      if (!left) return finish(probe);
      app.load(catalog).then(function () {
        probe.ready(function () {
          setTimeout(round, 100, left - 1);
        });
      }, fail);
    }
    // The first round comes before the probe is ready.
    round(ROUNDS);
  }

  var catalog = makeCatalog();
  app.launch(function () {
    afterFrames(20, function () {
      measure(catalog);
    });
  });
})();
