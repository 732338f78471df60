// The kinds of store that the benchmark can run on.
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { ClickHouse } from '../../scripts/lib/clickhouse.mjs';

/**
 * @typedef {object} Store
 * @property {(name: string) => string} location
 * @property {(name: string) => Promise<number>} bytes Once it has come to rest.
 * @property {ClickHouse} [server]
 */

/** @type {Record<string, (folder: string) => Promise<Store>>} */
export const STORES = {
  sqlite: async (folder) => ({
    location: (name) => join(folder, name),
    bytes: async (name) => statSync(join(folder, name)).size,
  }),
  clickhouse: async (folder) => served(await ClickHouse.configure(folder)),
  chdb: async (folder) => served(await ClickHouse.current(folder)),
};

/** @param {ClickHouse} server */
async function served(server) {
  await server.start();
  const bytes = async (/** @type {string} */ name) => {
    while ((await server.query('SELECT count() FROM system.merges')) !== '0') await sleep(500);
    const sql = `SELECT sum(bytes_on_disk) FROM system.parts WHERE active AND database = '${name}'`;
    return Number(await server.query(sql));
  };
  return { location: (/** @type {string} */ name) => `${server.url}/${name}`, bytes, server };
}
