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
  // A round sets the `lag` timers, as in the probe, which is cheaper than one by one.
  function round() {
    setTimeout(round, 10_000);
    for (let ms = 500; ms < 10_000; ms += 1000) setTimeout(nothing, ms);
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
    setTimeout(cpu, 260_000);
  }
  function flush() {
    setTimeout(flush, 300_000);
  }

  port1.addEventListener('message', message);
  port1.start();
  round();
  setTimeout(cpu, 52_000);
  setTimeout(flush, 300_000);
  return { report: nothing, visit: nothing };
}
