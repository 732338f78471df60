// The global that the two script tags make, typed from the package's sources.
declare const Loopscope: typeof import('../pkg-template/src/entries/index.js') &
  typeof import('../pkg-template/src/entries/testing.js');
