// ES5, because nothing compiles this file.
/* global tizen */
var OK_KEY = 13;
var RETURN_KEY = 10009;

var probe = Loopscope.start({
  app: { name: 'tizen-example', version: '1.0.0' },
  sink: Loopscope.httpSink('%LOOPSCOPE_URL%'),
  context: { screen: 'home' },
});

probe.ready(function (status) {
  document.getElementById('status').textContent = 'Probe: ' + status;
});

document.addEventListener('keydown', function (event) {
  if (event.keyCode === OK_KEY) probe.flush();
  if (event.keyCode === RETURN_KEY) {
    // The last summary is stored at once and sent at the next launch if need be, so the viewer does not wait.
    probe.stop();
    tizen.application.getCurrentApplication().exit();
  }
});
