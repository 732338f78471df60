// Remote-control keys.
import { useEffect, useEffectEvent } from 'react';

/** `handlers` maps key names, such as `Enter`, to functions. */
export function useKeys(handlers) {
  const onKey = useEffectEvent((event) => handlers[event.key]?.());
  // Added once: a listener that a render replaces in the middle of a key press misses that press.
  useEffect(() => {
    const listener = (event) => onKey(event);
    window.addEventListener('keydown', listener);
    return () => window.removeEventListener('keydown', listener);
  }, []);
}
