// Posts summaries as devices do, one a request. It writes to bare sockets, to leave the cores to
// the collector.
import { connect } from 'node:net';

const REPLY_END = '}'.charCodeAt(0);

/**
 * Resolves when each of the summaries has been acknowledged as stored.
 * @param {string} url
 * @param {Buffer[]} summaries
 * @param {number} connections
 */
export function postAll(url, summaries, connections) {
  const { port, pathname } = new URL(url);
  let next = 0;
  const device = () =>
    new Promise((resolve, reject) => {
      const socket = connect({ port: Number(port), host: '127.0.0.1', noDelay: true });
      const send = () => {
        const body = summaries[next++];
        if (!body) return resolve(socket.end());
        const head = `POST ${pathname} HTTP/1.1\r\nHost: localhost\r\nContent-Length: ${body.length}\r\n\r\n`;
        return socket.write(Buffer.concat([Buffer.from(head), body]));
      };
      socket.on('connect', send).on('error', reject);
      socket.on('data', (/** @type {Buffer} */ reply) => {
        if (reply.at(-1) !== REPLY_END) return;
        if (reply.includes('{"stored":1,')) send();
        else reject(new Error(`the collector answered ${reply}`));
      });
    });
  return Promise.all(Array.from({ length: connections }, device));
}
