// Runs a callback behind the tasks that are already waiting. A timer would add a delay of its own.
import { type Cancel, listen, setTimer } from '../clock.js';

export interface TaskQueue {
  post(callback: () => void): void;
  close: Cancel;
}

export function openTaskQueue(): TaskQueue {
  let waiting: (() => void)[] = [];
  const runNext = (): void => waiting.shift()?.();
  // Cobalt is said to have none.
  const channel = window.MessageChannel && new MessageChannel();
  const stopListening = channel && listen(channel.port1, 'message', runNext);
  channel?.port1.start();

  return {
    post(callback) {
      waiting.push(callback);
      if (channel) channel.port2.postMessage(0);
      else setTimer(runNext, 0);
    },
    close() {
      waiting = [];
      stopListening?.();
      channel?.port2.close();
    },
  };
}
