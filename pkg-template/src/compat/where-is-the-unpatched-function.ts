// Zone.js, which Angular uses, wraps timers, listeners and promises. A pending wrapped timer keeps
// the app from ever being stable, and each wrapped callback starts change detection. Zone keeps the
// originals under a prefix. The `hangs` plugin keeps each on its wrapper, and must not blame the
// probe's own callbacks.

export function unpatched<T extends object, K extends keyof T & string>(target: T, name: K): T[K] {
  const found = (target as Record<string, T[K]>)['__zone_symbol__' + name] || target[name];
  return (found as { __loopscopeOriginal?: T[K] } | undefined)?.__loopscopeOriginal || found;
}
