// The least that Loopscope's signals could cost: its timers, messages and frames, with nothing in
// their bodies.
//
// It reads no clock, does none of `cpu`'s arithmetic and sends nothing. A test holds its callbacks
// to the probe's.

/** @returns {import('./types.js').Handle} */
export function beginFloor() {
  const { port1, port2 } = new MessageChannel();
  const resolved = Promise.resolve();
  let frames = 0;

  function nothing() {}
  // Eight at a time, as the probe sets them, which is cheaper than one by one.
  function setLagTimers() {
    for (let second = 1; second < 8; second++) setTimeout(nothing, 1000 * second);
    setTimeout(setLagTimers, 8000);
  }
  function round() {
    setTimeout(round, 10_000);
    port2.postMessage(0);
  }
  function message() {
    setTimeout(task, 0);
    resolved.then(nothing);
  }
  function task() {
    requestAnimationFrame(frame);
  }
  function frame() {
    if (++frames % 6) requestAnimationFrame(frame);
  }
  function cpu() {
    setTimeout(cpu, 52_000);
  }
  function flush() {
    setTimeout(flush, 300_000);
  }

  port1.addEventListener('message', message);
  port1.start();
  setTimeout(setLagTimers, 500);
  setTimeout(round, 10_000);
  setTimeout(cpu, 52_000);
  setTimeout(flush, 300_000);
  return { report: nothing, visit: nothing };
}
