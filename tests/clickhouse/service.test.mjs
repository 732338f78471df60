// The suite's own servers: waiting for one must always come to an end.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { freePorts, Service } from '../../scripts/lib/service.mjs';
import { workplace } from './support/servers.mjs';

/** As ZooKeeper can do while it starts, it neither answers nor closes its first connection. */
const SERVER = `
  let connections = 0;
  require('node:net')
    .createServer((socket) => connections++ && socket.end('ready after ' + connections))
    .listen(process.argv[1], '127.0.0.1');`;

test('a server that leaves a greeting unanswered is asked again', async (t) => {
  const { root, start } = workplace(t);
  const [port] = await freePorts(1);
  const greeting = { ask: 'ready?', answer: 'ready after 2' };
  const command = [process.execPath, '--eval', SERVER, String(port)];
  const { child } = await start(new Service(command, { folder: root, port, greeting }));
  assert.equal(child.exitCode, null);
});
