// A minimal client for Marionette, Firefox's remote-control protocol: "LENGTH:JSON" packets over
// loopback TCP.
import { readFile } from 'node:fs/promises';
import { connect } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

/** Firefox writes the port it chose into its profile once it listens. */
async function portOf(profile) {
  for (;;) {
    const port = Number(
      await readFile(join(profile, 'MarionetteActivePort'), 'utf8').catch(() => ''),
    );
    if (port) return port;
    await sleep(50);
  }
}

/**
 * Opens a session with the Firefox that runs on `profile`, and returns `send(command, parameters)`.
 */
export async function connectMarionette(profile) {
  const socket = connect(await portOf(profile), '127.0.0.1');
  const awaited = new Map();
  let lastId = 0;
  let unread = Buffer.alloc(0);

  socket.on('data', (chunk) => {
    unread = Buffer.concat([unread, chunk]);
    for (let colon; (colon = unread.indexOf(':')) > 0;) {
      const end = colon + 1 + Number(unread.toString('ascii', 0, colon));
      if (unread.length < end) return;
      const packet = JSON.parse(unread.toString('utf8', colon + 1, end));
      unread = unread.subarray(end);
      if (!Array.isArray(packet)) continue; // The greeting.
      const [, id, error, result] = packet;
      if (error) awaited.get(id).reject(new Error(error.message));
      else awaited.get(id).resolve(result);
    }
  });

  function send(command, parameters = {}) {
    const packet = JSON.stringify([0, ++lastId, command, parameters]);
    socket.write(`${Buffer.byteLength(packet)}:${packet}`);
    return new Promise((resolve, reject) => awaited.set(lastId, { resolve, reject }));
  }

  await send('WebDriver:NewSession');
  return send;
}
