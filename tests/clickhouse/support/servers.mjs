// Starts the servers of a test, and ends them with it.
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { ClickHouse } from '../../../scripts/lib/clickhouse.mjs';
import { debianPackage } from '../../../scripts/lib/packages.mjs';
import { giveUp, which } from '../../../scripts/lib/run.mjs';
import { freePorts, Service } from '../../../scripts/lib/service.mjs';

/** A folder that goes when the test ends, after the servers that were passed to `start`. */
export function workplace(t) {
  const root = mkdtempSync(join(tmpdir(), 'loopscope-clickhouse-'));
  const services = [];
  t.after(async () => {
    for (const service of services) await service.kill();
    rmSync(root, { recursive: true, force: true });
  });
  const start = (service) => {
    services.push(service);
    return service.start();
  };
  return { root, start };
}

export async function startSingle(t, options) {
  const { root, start } = workplace(t);
  return Object.assign(await start(await ClickHouse.configure(root, options)), { root });
}

/** A current ClickHouse. */
export async function startChdb(t) {
  const { root, start } = workplace(t);
  return start(await ClickHouse.current(root));
}

function zooKeeper(folder, port) {
  const jars = join(debianPackage('zookeeper'), 'usr/share/java');
  const java =
    which('java') ??
    giveUp('ZooKeeper needs Java: run `sudo apt-get install default-jre-headless`.');
  mkdirSync(folder);
  const settings = [
    'dataDir=data',
    'clientPortAddress=127.0.0.1',
    `clientPort=${port}`,
    'admin.enableServer=false',
  ];
  writeFileSync(
    join(folder, 'zoo.cfg'),
    [...settings, 'forceSync=no', 'maxSessionTimeout=120000'].join('\n'),
  );
  // The jar looks for its libraries only where an installed package has them.
  const needs = ['zookeeper', 'zookeeper-jute', 'slf4j-api', 'metrics-core', 'snappy-java'];
  const classes = needs.map((name) => join(jars, `${name}.jar`));
  const main = 'org.apache.zookeeper.server.ZooKeeperServerMain';
  // It takes connections a while before it serves.
  const greeting = { ask: 'srvr', answer: 'Mode: standalone' };
  return new Service([java, '-Xmx256m', '-cp', classes.join(':'), main, 'zoo.cfg'], {
    folder,
    port,
    greeting,
  });
}

/** The cluster `fleet`, of two shards. Resolves to each shard's replicas. */
export async function startCluster(t, replicasInEach) {
  const { root, start } = workplace(t);
  const [keeperPort] = await freePorts(1);
  await start(zooKeeper(join(root, 'keeper'), keeperPort));
  const shards = [[], []];
  for (const shard of shards) while (shard.length < replicasInEach) shard.push(await freePorts(3));
  const describeReplica = ([, native]) =>
    `<replica><host>127.0.0.1</host><port>${native}</port></replica>`;
  const describeShard = (replicas) =>
    `<shard><internal_replication>${replicas.length > 1}</internal_replication>${replicas.map(describeReplica).join('')}</shard>`;
  const startReplica = async (ports, shard, replica) => {
    const settings = `<remote_servers><fleet>${shards.map(describeShard).join('')}</fleet></remote_servers>
      <zookeeper><node><host>127.0.0.1</host><port>${keeperPort}</port></node></zookeeper>
      <distributed_ddl><path>/clickhouse/task_queue/ddl</path></distributed_ddl>
      <macros><shard>${shard}</shard><replica>${replica}</replica></macros>`;
    return start(
      await ClickHouse.configure(join(root, `${shard}-${replica}`), { ports, settings }),
    );
  };
  return Promise.all(
    shards.map((replicas, shard) =>
      Promise.all(replicas.map((ports, replica) => startReplica(ports, shard, replica))),
    ),
  );
}
