// The Grafana dashboard for `loopscope export --listen`, as Prometheus scrapes it.

const EXPORT = 'loopscope export --by model,version,screen --signal lag,input,launch --listen ADDR';
/** Prometheus's label for each dimension. */
const LABELS = { model: 'model', version: 'version', screen: 'context_screen' };
const DATA_SOURCE = { type: 'prometheus', uid: '${datasource}' };
const GRID_COLUMNS = 24;

/** @typedef {keyof typeof LABELS} Dimension */
/** @typedef {{ window: string, by?: Dimension }} Scope */
/**
 * @typedef {object} Figure
 * @property {string} name
 * @property {string} description
 * @property {string} unit Grafana's name for it.
 * @property {(scope: Scope) => string} query
 */

/**
 * What a counter gained, summed over the sets that the dashboard's variables choose.
 * @param {string} metric
 * @param {Scope} scope
 * @param {string[]} [kept] Further labels to keep apart.
 */
function gain(metric, { window, by }, kept = []) {
  // A launch belongs to no screen, so choosing a screen would hide every one.
  const chosen = Object.entries(LABELS)
    .filter(([name]) => name !== 'screen' || !metric.startsWith('launch'))
    .map(([name, label]) => `${label}=~"$${name}"`);
  const matchers = ['synthetic=~"$data"', ...chosen].join(', ');
  const series = `increase(loopscope_${metric}{${matchers}}[${window}])`;
  if (!by) return kept.length > 0 ? `sum by (${kept}) (${series})` : `sum(${series})`;
  // A set that tells no model has no such label, and nor has the series that takes the overflow.
  const named = `label_replace(${series}, "${LABELS[by]}", "unknown", "${LABELS[by]}", "")`;
  return `sum by (${[LABELS[by], ...kept].join(', ')}) (${named})`;
}

/**
 * With no samples a figure is NaN. The comparison drops it, and the panel then says "No data".
 * @param {string} query
 */
const ifKnown = (query) => `${query} >= 0`;

/** @type {(signal: string, share: number) => Figure['query']} */
const percentile = (signal, share) => (scope) =>
  ifKnown(`histogram_quantile(${share}, ${gain(`${signal}_milliseconds_bucket`, scope, ['le'])})`);

/** @type {(factor: number, part: string) => Figure['query']} */
const shareOfObserved = (factor, part) => (scope) => {
  const [some, all] = [part, 'observed'].map((name) => gain(`${name}_milliseconds_total`, scope));
  return ifKnown(`${factor} * ${some} / ${all}`);
};

/** @type {Record<string, Figure>} */
const FIGURES = {
  lag: {
    name: 'Lag p90',
    description: 'Nine times in ten, the app could have answered within this time.',
    unit: 'ms',
    query: percentile('lag', 0.9),
  },
  busy: {
    name: 'Busy share',
    description: 'The share of the time in which the app was over 50 ms from answering.',
    unit: 'percent',
    query: shareOfObserved(100, 'busy'),
  },
  hang: {
    name: 'Hang rate',
    description: 'Seconds in each hour in which the app was over 250 ms from answering.',
    unit: 'suffix: s/h',
    query: shareOfObserved(3600, 'hang'),
  },
  observed: {
    name: 'Hours observed',
    description: 'How much use the other figures rest on. Do not trust those of a few hours.',
    unit: 'suffix: h',
    query: (scope) => `${gain('observed_milliseconds_total', scope)} / 3600000`,
  },
  input: {
    name: 'Input p90',
    description: 'Nine key presses in ten were answered within this time.',
    unit: 'ms',
    query: percentile('input', 0.9),
  },
  launch: {
    name: 'Launch p90',
    description: 'Nine launches in ten took at most this long. The choice of screen is ignored.',
    unit: 'ms',
    query: percentile('launch', 0.9),
  },
  delay: {
    name: 'Export delay',
    description: 'How old the newest figures are: 15 to 20 minutes by default. Graphs lag by this.',
    unit: 's',
    query: () => 'time() - max(loopscope_exporter_done_until_seconds)',
  },
};

/**
 * @param {Figure} figure
 * @param {{ type: string, title: string, expr: string, by?: Dimension }} parts
 */
function panel({ description, unit }, { type, title, expr, by }) {
  const range = type === 'timeseries';
  const legendFormat = by ? `{{${LABELS[by]}}}` : title;
  const color = range ? { mode: 'palette-classic' } : { mode: 'fixed', fixedColor: 'blue' };
  return {
    type,
    title,
    description,
    datasource: DATA_SOURCE,
    targets: [{ refId: 'A', expr, legendFormat, range, instant: !range }],
    fieldConfig: { defaults: { unit, min: 0, color, noValue: 'No data' }, overrides: [] },
  };
}

const LAST_VALUE = { reduceOptions: { calcs: ['lastNotNull'] } };

/** @param {Figure} figure */
function total(figure) {
  const expr = figure.query({ window: '$__range' });
  return {
    ...panel(figure, { type: 'stat', title: figure.name, expr }),
    options: { ...LAST_VALUE, graphMode: 'none' },
  };
}

/** @type {(figure: Figure, by: Dimension) => object} */
function graph(figure, by) {
  const expr = figure.query({ window: '$__rate_interval', by });
  return {
    ...panel(figure, { type: 'timeseries', title: `${figure.name} by ${by}`, expr, by }),
    // The counters move once in the export's --interval, so a shorter window would find no change.
    interval: '5m',
    options: { tooltip: { mode: 'multi', sort: 'desc' } },
  };
}

/** @type {(figure: Figure, by: Dimension) => object} */
function ranking(figure, by) {
  const expr = `sort_desc(topk(10, ${figure.query({ window: '$__range', by })}))`;
  const title = `${figure.name}: the highest ${by}s`;
  const base = panel(figure, { type: 'bargauge', title, expr, by });
  return {
    ...base,
    // Grafana hides the name of a lone series unless it is given one.
    fieldConfig: {
      defaults: { ...base.fieldConfig.defaults, displayName: `\${__field.labels.${LABELS[by]}}` },
      overrides: [],
    },
    options: { ...LAST_VALUE, orientation: 'horizontal', displayMode: 'basic' },
  };
}

/** @param {{ height: number, panels: object[] }[]} rows The panels of a row share its width. */
function layOut(rows) {
  let bottom = 0;
  const placed = rows.flatMap(({ height, panels }) => {
    const [y, w] = [bottom, GRID_COLUMNS / panels.length];
    bottom += height;
    return panels.map((each, index) => ({ ...each, gridPos: { x: index * w, y, w, h: height } }));
  });
  return placed.map((each, index) => ({ id: index + 1, ...each }));
}

function variables() {
  const choices = [
    { text: 'Real', value: '^$' },
    { text: 'Synthetic', value: 'true' },
  ];
  return [
    { name: 'datasource', label: 'Prometheus', type: 'datasource', query: 'prometheus' },
    {
      name: 'data',
      description: 'What `loopscope simulate` made is never mixed with real data.',
      type: 'custom',
      query: choices.map(({ text, value }) => `${text} : ${value}`).join(','),
      options: choices,
      current: choices[0],
    },
    ...Object.entries(LABELS).map(([name, label]) => ({
      name,
      type: 'query',
      datasource: DATA_SOURCE,
      query: `label_values(loopscope_observed_milliseconds_total{synthetic=~"$data"}, ${label})`,
      refresh: 2, // When the time range changes.
      sort: 1, // By the alphabet.
      multi: true,
      includeAll: true,
      // Unlike the list of all values, this also matches a series without the label.
      allValue: '.*',
      current: { text: 'All', value: '$__all' },
    })),
  ];
}

export function grafanaDashboard() {
  const { lag, busy, hang, observed, input, launch, delay } = FIGURES;
  const dimensions = /** @type {Dimension[]} */ (Object.keys(LABELS));
  return {
    uid: 'loopscope',
    title: 'Loopscope',
    description: `How quickly a TV app answers, by model, version and screen. Scrape: ${EXPORT}`,
    tags: ['loopscope'],
    schemaVersion: 39,
    graphTooltip: 1, // One crosshair for all graphs.
    time: { from: 'now-24h', to: 'now' },
    refresh: '5m',
    templating: { list: variables() },
    panels: layOut([
      { height: 4, panels: [lag, busy, hang, input, observed, delay].map(total) },
      ...dimensions.map((by) => ({
        height: 9,
        panels: [graph(lag, by), graph(hang, by), ranking(hang, by)],
      })),
      {
        height: 9,
        panels: [graph(input, 'model'), graph(launch, 'model'), ranking(observed, 'model')],
      },
    ]),
  };
}
