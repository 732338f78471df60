// Folds the page's lifecycle events into one question: is the page in front of the viewer?
import { type Cancel, listen } from './clock.js';
import { isPageHidden, VISIBILITY_EVENTS } from './compat/is-the-page-hidden.js';

/** Calls `onChange` on every event, whether or not the answer changed. */
export function watchVisibility(onChange: (isHidden: boolean) => void): Cancel {
  const cancels = VISIBILITY_EVENTS.map((type) => {
    let wasHidden = isPageHidden();
    return listen(document, type, () => {
      const isHidden = isPageHidden();
      // From visible to visible: the process was suspended before it could hear that it was hidden.
      if (isHidden || !wasHidden) onChange(true);
      if (!isHidden) onChange(false);
      wasHidden = isHidden;
    });
  });
  const leave = (): void => onChange(true);
  const comeBack = (): void => onChange(isPageHidden());
  cancels.push(
    listen(window, 'pagehide', leave),
    listen(document, 'freeze', leave),
    listen(window, 'pageshow', comeBack),
    listen(document, 'resume', comeBack),
  );
  return () => cancels.forEach((cancel) => cancel());
}
