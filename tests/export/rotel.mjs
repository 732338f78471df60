// rotel, an OTLP collector that can print every bucket that it has decoded.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { pythonEnvironment } from '../../scripts/lib/packages.mjs';
import { freeAddress, launch } from './programs.mjs';

export async function startRotel(t) {
  const [address, grpc] = [await freeAddress(), await freeAddress()];
  const libraries = join(pythonEnvironment('rotel==0.0.1a15'), 'lib');
  const program = join(libraries, readdirSync(libraries)[0], 'site-packages/rotel/rotel-agent');
  // Its own telemetry is off unless it is asked for.
  const rotel = launch(t, program, [
    ...['start', '--otlp-http-endpoint', address, '--otlp-grpc-endpoint', grpc],
    ...['--exporter', 'blackhole', '--debug-log', 'metrics', '--debug-log-verbosity', 'detailed'],
  ]);
  await rotel.until(() => fetch(`http://${address}/`));
  return { address, rotel };
}

function attributesIn(point) {
  const found = point.matchAll(/-> ([\w.]+): Str\((.*?)\)$/gms);
  return Object.fromEntries([...found].map(([, key, value]) => [key, value]));
}

/** The data points in rotel's account of what it decoded. */
export function pointsIn(log) {
  const metrics = log.split(/^Metric #\d+$/m).slice(1);
  return metrics.flatMap((metric) => {
    // What follows is of the next request.
    const [own] = metric.split(/ResourceMetrics? #\d+/);
    const [head, ...points] = own.split(/^\w+DataPoints #\d+$/m);
    return points.map((point) => ({
      name: /Name: loopscope\.(\S+)/.exec(head)[1],
      isDelta: head.includes('AGGREGATION_TEMPORALITY_DELTA'),
      labels: attributesIn(point),
      value: Number(/^(?:Count|Value): (\d+)/m.exec(point)[1]),
      buckets: [...point.matchAll(/^Bucket \((\S+), (\S+)\], Count: (\d+)/gm)].map((all) =>
        all.slice(1).map(Number),
      ),
    }));
  });
}

/** The geometric middle of the bucket in which `share` is reached. */
export function percentile(buckets, share) {
  let left = share * buckets.reduce((sum, [, , count]) => sum + count, 0);
  const [low, high] = buckets.sort(([a], [b]) => a - b).find(([, , count]) => (left -= count) <= 0);
  return Math.sqrt(low * high);
}
