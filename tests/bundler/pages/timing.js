// Times the planted app in each frame of the page, in turns, each piece of work in its own task.
/* global harness */
window.onload = function () {
  var WARM_UP_TURNS = 10;
  var LIMIT_MS = { render: 12000, stall: 8000 };
  var SUM_STEPS = 12e6;
  var apps = [].map.call(document.getElementsByTagName('iframe'), function (frame) {
    return frame.contentWindow.app;
  });
  var WORK = {
    render: function (app, turn) {
      app.showPage(turn * 2);
      app.showPage(turn * 2 + 1);
    },
    stall: function (app) {
      app.sum(SUM_STEPS);
    },
  };

  function time(name, warmUpTurns, done) {
    var endMs = performance.now() + LIMIT_MS[name];
    var times = apps.map(function () {
      return [];
    });
    (function step(count) {
      var turn = Math.floor(count / apps.length);
      if (count % apps.length === 0 && turn > warmUpTurns && performance.now() > endMs) {
        harness.note(name, times);
        return done();
      }
      // Each turn begins with another variant.
      var variant = (count + turn) % apps.length;
      var began = performance.now();
      WORK[name](apps[variant], turn);
      if (turn >= warmUpTurns) times[variant].push(performance.now() - began);
      setTimeout(step, 0, count + 1);
    })(0);
  }

  var launched = 0;
  apps.forEach(function (app) {
    app.launch(function () {
      if (++launched < apps.length) return;
      setTimeout(time, 500, 'render', WARM_UP_TURNS, function () {
        time('stall', 2, function () {
          console.log('@exit');
        });
      });
    });
  });
};
