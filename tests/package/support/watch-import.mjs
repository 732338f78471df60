// Run from a consumer's folder: loads one import in one way, and prints its exports and the globals that it touched.
import { createRequire } from 'node:module';

const WATCHED =
  `window self document navigator location localStorage performance crypto WebAssembly XMLHttpRequest
  fetch MessageChannel setTimeout setInterval requestAnimationFrame addEventListener Loopscope`.split(
    /\s+/,
  );

const [way, specifier] = process.argv.slice(2);
const load = way === 'require' ? createRequire(import.meta.url) : (name) => import(name);
const touched = new Set();

for (const name of WATCHED) {
  const value = globalThis[name];
  const get = () => (touched.add(name), value);
  Object.defineProperty(globalThis, name, { configurable: true, get, set: get });
}

// Descriptors, because reading a value would count as a touch.
const owners = { globalThis, Math, JSON, Object, Array, String, Number, Function, Uint8Array };
const properties = () =>
  new Map(
    Object.entries(owners).flatMap(([ownerName, owner]) =>
      [owner, owner.prototype ?? {}].flatMap((object, level) =>
        Object.entries(Object.getOwnPropertyDescriptors(object)).map(([key, { value, get }]) => [
          `${ownerName}${level ? '.prototype' : ''}.${key}`,
          get ?? value,
        ]),
      ),
    ),
  );

const before = properties();
touched.clear();
const loaded = await load(specifier);
const read = [...touched];
const changed = [...properties()].filter(
  ([key, value]) => !before.has(key) || !Object.is(before.get(key), value),
);
console.log(
  JSON.stringify({
    names: Object.keys(loaded).sort(),
    touched: [...read, ...changed.map(([key]) => key)],
  }),
);
