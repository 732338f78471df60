// Random numbers that differ between sets.
import { quietly } from './errors.js';

/** From 0 to 65,535. Old engines seed `Math.random` poorly, and sets of one model boot alike. */
export function randomWord(): number {
  const word = quietly(() => crypto.getRandomValues(new Uint16Array(1))[0]);
  return word ?? Math.floor(Math.random() * 0x10000) % 0x10000;
}

/** Sixteen hexadecimal digits. */
export function randomId(): string {
  let id = '';
  while (id.length < 16) id += ('000' + randomWord().toString(16)).slice(-4);
  return id;
}
