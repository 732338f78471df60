// What a page holds in memory, and what it allocates.

/** @typedef {import('./tab.mjs').Tab} Tab */
/** @typedef {{ selfSize: number, children: Allocations[] }} Allocations */

/**
 * After a full collection: the JavaScript heap, with the array buffers and script text that it
 * keeps alive.
 * @param {Tab} tab
 */
export async function heldBytes({ send }) {
  await send('HeapProfiler.collectGarbage');
  const { usedSize, backingStorageSize } = await send('Runtime.getHeapUsage');
  return usedSize + backingStorageSize;
}

/**
 * Call it before a library loads. The function that it returns adds up the memories of the page's
 * wasm instances.
 * @param {Tab} tab
 * @returns {Promise<() => Promise<number>>}
 */
export async function watchLinearMemory({ evaluate }) {
  await evaluate(`{
    const { instantiate, Memory } = WebAssembly;
    window.memories = [];
    WebAssembly.instantiate = async (...args) => {
      const result = await instantiate(...args);
      memories.push(...Object.values(result.instance.exports).filter((each) => each instanceof Memory));
      return result;
    };
  }`);
  return () => evaluate('memories.reduce((sum, { buffer }) => sum + buffer.byteLength, 0)');
}

/**
 * The bytes allocated on the JavaScript heap while `work` ran, collected since or not. This slows
 * the page down.
 * @param {Tab} tab
 * @param {() => Promise<unknown>} work
 */
export async function allocatedBytes({ send }, work) {
  await send('HeapProfiler.startSampling', {
    samplingInterval: 64,
    includeObjectsCollectedByMajorGC: true,
    includeObjectsCollectedByMinorGC: true,
  });
  await work();
  /** @type {(node: Allocations) => number} */
  const total = ({ selfSize, children }) =>
    children.reduce((sum, child) => sum + total(child), selfSize);
  return total((await send('HeapProfiler.stopSampling')).profile.head);
}
