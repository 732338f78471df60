// Keeps the collector's order to switch off or slow down, across launches, until its time is up.
import { type Cancel, clearTimer, setTimer } from '../clock.js';
import { toJson } from '../json.js';
import { isObject } from '../labels.js';
import { MAX_SAMPLE_INTERVAL_MS } from '../options.js';
import { readJson, type Store } from './storage.js';

const CONTROL = 'c:';
const DEFAULT_ORDER_MS = 3600000;
const LONGEST_ORDER_MS = 7 * 86400000;

interface Order {
  off: boolean;
  intervalMs: number;
  from: number;
  until: number;
}

export interface RemoteControl {
  /** The least sample interval that is allowed: 0 with no order, `Infinity` when switched off. */
  minIntervalMs(): number;
  handleReply(reply: unknown): void;
  close: Cancel;
}

export function createRemoteControl(
  store: Store,
  appName: string,
  onChange: () => void,
): RemoteControl {
  const key = CONTROL + appName;
  let minIntervalMs = 0;
  let timer: number | undefined;
  let isClosed = false;

  function apply(order?: Order): void {
    const now = Date.now();
    clearTimer(timer);
    minIntervalMs = 0;
    // A clock that was set back would stretch the order, perhaps by years.
    if (order && now >= order.from && now < order.until) {
      minIntervalMs = order.off ? Infinity : order.intervalMs;
      if (!isClosed) timer = setTimer(expire, order.until - now);
    } else {
      store.remove(key);
    }
  }

  function expire(): void {
    apply();
    onChange();
  }

  apply(readJson(store, key));
  return {
    minIntervalMs: () => minIntervalMs,
    handleReply(reply) {
      const control = isObject(reply) && reply.control;
      if (!isObject(control)) return;
      const from = Date.now();
      const forMs = typeof control.forMs === 'number' ? control.forMs : DEFAULT_ORDER_MS;
      const order = {
        off: control.enabled === false,
        intervalMs: Math.min(Number(control.sampleIntervalMs) || 0, MAX_SAMPLE_INTERVAL_MS),
        from,
        until: from + Math.min(forMs, LONGEST_ORDER_MS),
      };
      store.set(key, toJson(order));
      apply(order);
      onChange();
    },
    close() {
      isClosed = true;
      clearTimer(timer);
    },
  };
}
