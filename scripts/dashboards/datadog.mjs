// The Datadog dashboards for the sinks' events. They show only figures that are made of sums, since
// percentiles of separate events cannot be combined.

/**
 * @typedef {object} Source
 * @property {string} title
 * @property {string} product Datadog's `data_source`.
 * @property {string} prefix Of each of our attributes.
 * @property {string[]} search What else tells our events from others.
 */

/** @type {Source} For `datadogSink` and `datadogLogsSink`. */
export const LOGS = { title: 'Loopscope', product: 'logs', prefix: '@loopscope.', search: [] };
/** @type {Source} For `datadogRumSink`. */
export const RUM = {
  title: 'Loopscope (RUM)',
  product: 'rum',
  prefix: '@context.loopscope.',
  search: ['@type:action'],
};

/** The attribute for each dimension. */
const FACETS = {
  app: 'app.name',
  version: 'app.version',
  model: 'device.model',
  chipset: 'device.chipset',
  screen: 'context.screen',
};
/** @type {Record<string, { aggregation: string, field?: string, where?: string }>} */
const QUERIES = {
  observed: { aggregation: 'sum', field: 'observedMs' },
  busy: { aggregation: 'sum', field: 'busyMs' },
  hang: { aggregation: 'sum', field: 'hangMs' },
  sessions: { aggregation: 'cardinality', field: 'session' },
  unclean: { aggregation: 'count', where: 'unclean:true' },
};

/** @typedef {keyof typeof FACETS} Dimension */
/** @typedef {{ alias: string, formula: string }} Figure */

const HANG_RATE = { alias: 'Hang rate (s/h)', formula: '3600 * hang / observed' };
const BUSY_SHARE = { alias: 'Busy share (%)', formula: '100 * busy / observed' };
const HOURS = { alias: 'Hours observed', formula: 'observed / 3600000' };
const SESSIONS = { alias: 'Sessions', formula: 'sessions' };
const UNCLEAN_EXITS = { alias: 'Unclean exits', formula: 'unclean' };

const GRID_COLUMNS = 12;

/**
 * @param {Source} source
 * @param {Figure[]} formulas
 * @param {{ by: Dimension, limit: number }} [grouping]
 */
function request({ product, prefix, search }, formulas, grouping) {
  const chosen = Object.keys(FACETS).map((name) => `$${name}`);
  // Each query must keep the same groups, or a formula would divide by one that is missing.
  const sort = { aggregation: 'sum', metric: `${prefix}observedMs`, order: 'desc' };
  const queries = Object.entries(QUERIES)
    .filter(([name]) => formulas.some(({ formula }) => formula.split(' ').includes(name)))
    .map(([name, { aggregation, field, where }]) => {
      const own = ['format:1', ...(where ? [where] : [])].map((term) => prefix + term);
      return {
        name,
        data_source: product,
        indexes: ['*'],
        search: { query: [...search, ...own, ...chosen].join(' ') },
        compute: { aggregation, ...(field && { metric: prefix + field }) },
        group_by: grouping
          ? [{ facet: prefix + FACETS[grouping.by], limit: grouping.limit, sort }]
          : [],
      };
    });
  return { queries, formulas };
}

/** @type {(source: Source, figure: Figure) => object} */
const total = (source, figure) => ({
  type: 'query_value',
  title: figure.alias,
  precision: 1,
  requests: [{ response_format: 'scalar', ...request(source, [figure]) }],
});

/** @type {(source: Source, figure: Figure, by: Dimension) => object} */
const graph = (source, figure, by) => ({
  type: 'timeseries',
  title: `${figure.alias} of the 10 most used ${by}s`,
  show_legend: true,
  requests: [
    {
      response_format: 'timeseries',
      display_type: 'line',
      ...request(source, [figure], { by, limit: 10 }),
    },
  ],
});

/** @type {(source: Source, by: Dimension) => object} */
const table = (source, by) => ({
  type: 'query_table',
  title: `The 100 most used ${by}s, worst first`,
  requests: [
    {
      response_format: 'scalar',
      ...request(source, [HANG_RATE, BUSY_SHARE, HOURS, SESSIONS], { by, limit: 100 }),
      sort: { count: 100, order_by: [{ type: 'formula', index: 0, order: 'desc' }] },
    },
  ],
});

/** @param {Source} source */
function note({ prefix }) {
  const list = (/** @type {string[]} */ fields) =>
    fields.map((field) => `\`${prefix}${field}\``).join(', ');
  return {
    type: 'note',
    content: [
      '**Hang rate** is the seconds in each hour in which the app was over 250 ms from answering.',
      '**Busy share** is the share of the time over 50 ms.',
      'An **unclean exit** is a crash or a power cut. Counts are not scaled by `sampleRate`.',
      '\n\nIf a widget is empty, create measures for',
      `${list(['observedMs', 'busyMs', 'hangMs'])}, and facets for`,
      `${list([...Object.values(FACETS), 'session', 'format', 'unclean'])}.`,
    ].join(' '),
  };
}

/** @param {{ height: number, widgets: object[] }[]} rows The widgets of a row share its width. */
function layOut(rows) {
  let bottom = 0;
  return rows.flatMap(({ height, widgets }) => {
    const [y, width] = [bottom, GRID_COLUMNS / widgets.length];
    bottom += height;
    return widgets.map((definition, index) => ({
      definition,
      layout: { x: index * width, y, width, height },
    }));
  });
}

/** @param {Source} source */
export function datadogDashboard(source) {
  /** @type {Dimension[]} */
  const dimensions = ['version', 'model', 'screen', 'chipset'];
  return {
    title: source.title,
    description: 'How quickly a TV app answers, by version, model, screen and chipset.',
    layout_type: 'ordered',
    reflow_type: 'fixed',
    template_variables: Object.entries(FACETS).map(([name, field]) => ({
      name,
      prefix: source.prefix + field,
      defaults: ['*'],
    })),
    widgets: layOut([
      {
        height: 2,
        widgets: [HANG_RATE, BUSY_SHARE, SESSIONS, UNCLEAN_EXITS].map((f) => total(source, f)),
      },
      ...dimensions.map((by) => ({
        height: 4,
        widgets: [graph(source, HANG_RATE, by), table(source, by)],
      })),
      { height: 2, widgets: [note(source)] },
    ]),
  };
}
