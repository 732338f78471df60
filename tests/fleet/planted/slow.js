// Two functions that block in a ratio of 3 to 1, and note how long they really took.
export const tookMs = { sortCatalog: 0, decodePosters: 0 };

export function sortCatalog() {
  const start = performance.now();
  while (performance.now() - start < 300);
  tookMs.sortCatalog += performance.now() - start;
}

export function decodePosters() {
  const start = performance.now();
  while (performance.now() - start < 100);
  tookMs.decodePosters += performance.now() - start;
}
