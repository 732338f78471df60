// The global that the script tags make, typed from the package's sources.
declare const Loopscope: typeof import('../pkg-template/src/entries/index.js') &
  typeof import('../pkg-template/src/entries/context.js') &
  typeof import('../pkg-template/src/entries/interactions.js') &
  typeof import('../pkg-template/src/entries/hangs.js') &
  typeof import('../pkg-template/src/entries/overlay.js');
