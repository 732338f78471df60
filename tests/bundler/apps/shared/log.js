// The page's own account of how long each planted function took.

export const tookMs = {};

export function logged(name, work) {
  const began = Date.now();
  const result = work();
  tookMs[name] = (tookMs[name] || 0) + Date.now() - began;
  return result;
}
