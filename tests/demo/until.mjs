// Waits for something that a real browser or collector takes its own time over.
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';

export async function until(condition, what) {
  for (const deadline = Date.now() + 60_000; !(await condition()); await sleep(100)) {
    assert.ok(Date.now() < deadline, `gave up waiting for ${what}`);
  }
}
