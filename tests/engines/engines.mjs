// The engines that every release is run on, and what each is known to have.
// LOOPSCOPE_ENGINES=wpe,firefox narrows a run to those.
const ALL = [
  { name: 'webkit538', standsFor: 'Tizen 2, webOS 2', wasm: false, canHide: false },
  { name: 'chromium53', standsFor: 'Tizen 3 and 4, webOS 4', wasm: false, canHide: true },
  { name: 'chromium65', standsFor: 'Tizen 5.0, webOS 5', wasm: true, canHide: true },
  { name: 'chromium69', standsFor: 'Tizen 5.5', wasm: true, canHide: true },
  { name: 'chromium87', standsFor: 'webOS 22', wasm: true, canHide: true },
  { name: 'wpe', standsFor: '64-bit RDK boxes', wasm: true, canHide: true },
  { name: 'wpe-nowasm', standsFor: '32-bit RDK boxes', wasm: false, canHide: true },
  { name: 'chromium', standsFor: 'current', wasm: true, canHide: true },
  { name: 'firefox', standsFor: 'current ESR', wasm: true, canHide: true },
];

function named(name) {
  const engine = ALL.find((candidate) => candidate.name === name);
  if (engine) return engine;
  throw new Error(
    `LOOPSCOPE_ENGINES names "${name}". Choose from ${ALL.map((known) => known.name).join(', ')}.`,
  );
}

export const ENGINES = process.env.LOOPSCOPE_ENGINES
  ? process.env.LOOPSCOPE_ENGINES.split(',').map(named)
  : ALL;
