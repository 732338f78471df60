// Runs ClickHouse on loopback, for tests and benchmarks.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { debianPackage, pythonEnvironment } from './packages.mjs';
import { freePorts, Service } from './service.mjs';

const USERS = `<yandex>
  <profiles><default/><reader><readonly>2</readonly></reader></profiles><quotas><default/></quotas>
  <users>
    <default><password/><networks><ip>127.0.0.1</ip></networks><profile>default</profile><quota>default</quota></default>
    OTHERS
  </users>
</yandex>`;

export class ClickHouse extends Service {
  /**
   * Debian's server.
   * @param {string} folder Where its settings and data go.
   * @param {{ ports?: number[], settings?: string, users?: string }} [options] Three ports (HTTP, native and between
   *   replicas), and more XML for its two files.
   */
  static async configure(folder, { ports, settings = '', users = '' } = {}) {
    const [http, native, replicas] = ports ?? (await freePorts(3));
    mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, 'users.xml'), USERS.replace('OTHERS', users));
    writeFileSync(
      join(folder, 'config.xml'),
      `<yandex>
        <logger><level>warning</level><console>1</console></logger>
        <listen_host>127.0.0.1</listen_host><interserver_http_host>127.0.0.1</interserver_http_host>
        <http_port>${http}</http_port><tcp_port>${native}</tcp_port><interserver_http_port>${replicas}</interserver_http_port>
        <path>${folder}/data/</path><tmp_path>${folder}/tmp/</tmp_path><mark_cache_size>1000000000</mark_cache_size>
        <users_config>users.xml</users_config><default_profile>default</default_profile><timezone>UTC</timezone>
        ${settings}
      </yandex>`,
    );
    const root = debianPackage('clickhouse-server');
    const libraries = ['usr/lib', 'lib']
      .map((part) => join(root, part, 'x86_64-linux-gnu'))
      .join(':');
    const server = new ClickHouse(
      [join(root, 'usr/sbin/clickhouse-server'), '--config-file=config.xml'],
      {
        folder,
        port: Number(http),
        env: { LD_LIBRARY_PATH: libraries },
      },
    );
    return Object.assign(server, { nativePort: native });
  }

  /**
   * A current engine, which takes one statement at a time.
   * @param {string} folder
   */
  static async current(folder) {
    const [port = 0] = await freePorts(1);
    const python = join(pythonEnvironment('chdb==4.5.1'), 'bin/python');
    const script = fileURLToPath(new URL('chdb_server.py', import.meta.url));
    return new ClickHouse([python, script, String(port)], { folder, port });
  }

  /** @param {string} sql */
  async query(sql) {
    const response = await fetch(this.url, {
      method: 'POST',
      body: sql,
      headers: { connection: 'close' },
    });
    const text = await response.text();
    if (!response.ok) throw new Error(text);
    return text.trim();
  }
}
