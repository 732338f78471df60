// ES5, because nothing compiles this file.
var OK_KEY = 13;

var probe = Loopscope.start({
  app: { name: 'webos-example', version: '1.0.0' },
  sink: Loopscope.httpSink('%LOOPSCOPE_URL%'),
  context: { screen: 'home' },
});

probe.ready(function (status) {
  document.getElementById('status').textContent = 'Probe: ' + status;
});

document.addEventListener('keydown', function (event) {
  if (event.keyCode === OK_KEY) probe.flush();
});
