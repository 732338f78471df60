// Measures what a viewer feels of a press: the wait for the screen, and how smoothly it moves.
import { assign } from '../labels.js';
import { cancelAll } from '../page/events.js';
import { listenToPresses } from '../page/keys.js';
import { checkOptions, createPagePlugin } from '../page/lifecycle.js';
import type { Labels, Plugin } from '../types.js';
import { type Responses, timeResponses } from './responses.js';
import { timeFrameBursts } from './smoothness.js';

export interface InteractionsOptions {
  /** A page that shows nothing new for this long has finished responding. Default 500. */
  quietMs?: number;
  /** Smoothness is measured after one in so many presses. Default 100. */
  pressesPerBurst?: number;
}

/** Neither method needs `this`, and neither throws. */
export interface Interactions extends Plugin {
  /** Says that the response is not finished until `settled`, however long the page is quiet. */
  busy(): void;
  /** Says that the result is on the screen. For a canvas, where the DOM shows nothing. */
  settled(): void;
}

/** Records the timings `key-to-screen`, `screen-change` and `navigation-frame`. */
export function interactions(options: InteractionsOptions = {}): Interactions {
  let responses: Responses | undefined;
  let screen: string | undefined;

  const plugin = createPagePlugin(
    'interactions',
    () => checkOptions('interactions', options, { quietMs: 'number', pressesPerBurst: 'number' }),
    (host) => {
      const bursts = timeFrameBursts(host, options.pressesPerBurst || 100);
      const timed = (responses = timeResponses(host, options.quietMs || 500));
      screen = host.context().screen;
      return cancelAll([
        listenToPresses((pressedMs) => {
          timed.press(pressedMs);
          bursts.press();
        }),
        bursts.stop,
        timed.stop,
        () => (responses = undefined),
      ]);
    },
  );

  return assign(plugin as Interactions, {
    context(labels: Labels) {
      // The first screen is the launch, which has a figure of its own.
      if (screen && labels.screen !== screen) responses?.screenChanged();
      screen = labels.screen;
    },
    busy: () => responses?.busy(),
    settled: () => responses?.settled(),
  });
}
