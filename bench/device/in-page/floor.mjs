// The least that Loopscope's signals could cost: its timers, messages and frames, with nothing in their bodies.
//
// It reads no clock, does none of `cpu`'s arithmetic and sends nothing. A test holds its callbacks to the probe's.

/** @returns {import('./types.js').Handle} */
export function beginFloor() {
  const { port1, port2 } = new MessageChannel();
  const resolved = Promise.resolve();
  let frames = 0;
  let cpuTasks = 0;

  function nothing() {}
  function lag() {
    setTimeout(lag, 4000);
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
    setTimeout(cpu, ++cpuTasks % 3 ? 20 : 52_000);
  }
  function flush() {
    setTimeout(flush, 300_000);
  }

  port1.addEventListener('message', message);
  port1.start();
  for (const delayMs of [500, 1500, 2500, 3500]) setTimeout(lag, delayMs);
  setTimeout(round, 10_000);
  setTimeout(cpu, 52_000);
  setTimeout(flush, 300_000);
  return { report: nothing, visit: nothing };
}
