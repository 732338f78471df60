// Remote-control keys.
import { useLayoutEffect } from 'react';

/** `handlers` maps key names, such as `Enter`, to functions. */
export function useKeys(handlers) {
  useLayoutEffect(() => {
    const onKey = (event) => handlers[event.key]?.();
    window.addEventListener('keydown', onKey);
    return () => window.removeEventListener('keydown', onKey);
  }, [handlers]);
}
