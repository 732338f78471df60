// Writes the Grafana and Datadog dashboards in `deploy/`. Tests fail if those are out of date.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { datadogDashboard, LOGS, RUM } from './dashboards/datadog.mjs';
import { grafanaDashboard } from './dashboards/grafana.mjs';
import { ROOT } from './lib/run.mjs';

for (const [name, dashboard] of Object.entries({
  'grafana.json': grafanaDashboard(),
  'datadog.json': datadogDashboard(LOGS),
  'datadog-rum.json': datadogDashboard(RUM),
})) {
  writeFileSync(join(ROOT, 'deploy', name), `${JSON.stringify(dashboard, null, 2)}\n`);
}
