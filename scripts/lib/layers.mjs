// Checks that the command's modules keep to their layers. It reads paths in the Rust source, which
// is enough since no macro there makes one.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

/** Each may use only those before it. */
const LAYERS = 'system model stats store ingest answers render outputs serve cli'.split(' ');

/** The only layers that may use each of these crates. */
const RESTRICTED = {
  clap: ['cli'],
  axum: ['serve'],
  hyper: ['serve'],
  maud: ['render'],
  inferno: ['render'],
  comfy_table: ['render'],
};

/** @typedef {Map<string, string>} Sources The text of each file, by its path under `src/`. */

/**
 * @param {string} folder
 * @returns {Sources}
 */
export function readSources(folder) {
  const files = readdirSync(folder, { recursive: true, encoding: 'utf8' }).sort();
  const rust = files.filter((file) => file.endsWith('.rs'));
  return new Map(rust.map((file) => [file, readFileSync(join(folder, file), 'utf8')]));
}

/** @param {string} file */
function moduleOf(file) {
  return file.replace(/(\/mod)?\.rs$/, '').split('/');
}

/**
 * Every path in `source`, with `a::{b, c}` as `a::b` and `a::c`.
 * @param {string} source
 */
function pathsIn(source) {
  const commentOrLiteral = /\/\/.*|\br(#*)"[^]*?"\1|"(?:\\[^]|[^"\\])*"|'(?:\\.|[^'\\])'/g;
  const innermostGroup = /([\w:]+::)\{([^{}]*)\}/;
  // A file's own tests use it, and that is no circle.
  let code = source.replace(/^#\[cfg\(test\)\]\nmod \w+ \{[^]*/m, '').replace(commentOrLiteral, '');
  while (innermostGroup.test(code)) {
    code = code.replace(innermostGroup, (_, prefix, /** @type {string} */ items) =>
      items.replace(/[^,\s][^,]*/g, (item) => prefix + item),
    );
  }
  return (code.match(/\w+(?:::(?:\w+|\*))+/g) ?? []).map((path) => path.split('::'));
}

/**
 * The module that `path` leads to from `from`, or `from` itself if it leads out of the crate.
 * @param {string[]} path
 * @param {string[]} from
 * @param {Set<string>} modules
 */
function resolve(path, from, modules) {
  let at = from;
  for (const name of path) {
    if (name === 'crate') at = [];
    else if (name === 'super') at = at.slice(0, -1);
    else if (modules.has([...at, name].join('/'))) at = [...at, name];
    else if (name !== 'self') break;
  }
  return at;
}

/**
 * At least one circle, if there are any.
 * @param {Map<string, Set<string>>} graph
 */
function circlesIn(graph) {
  /** @type {string[][]} */
  const circles = [];
  const finished = new Set();
  /** @param {string} node @param {string[]} trail */
  const visit = (node, trail) => {
    if (trail.includes(node)) {
      circles.push([...trail.slice(trail.indexOf(node)), node]);
    } else if (!finished.has(node)) {
      for (const next of graph.get(node) ?? []) visit(next, [...trail, node]);
      finished.add(node);
    }
  };
  for (const node of graph.keys()) visit(node, []);
  return circles;
}

/**
 * What breaks the rules, as sentences.
 * @param {Sources} sources
 */
export function findViolations(sources) {
  const files = [...sources].filter(([file]) => !['lib.rs', 'main.rs'].includes(file));
  const modules = new Set(files.map(([file]) => moduleOf(file).join('/')));
  const violations = new Set();
  /** @type {Map<string, Set<string>>} Uses between the files and subfolders of one folder. */
  const graph = new Map();
  for (const [file, source] of files) {
    const from = moduleOf(file);
    const [layer] = from;
    if (!LAYERS.includes(layer)) violations.add(`${file} is in none of the layers`);
    for (const path of pathsIn(source)) {
      const allowed = Object.entries(RESTRICTED).find(([name]) => name === path[0])?.[1];
      if (allowed && !allowed.includes(layer)) {
        violations.add(`${file} uses ${path[0]}, which only ${allowed.join(' and ')}/ may`);
      }
      const to = resolve(path, from, modules);
      if (to.length === 0 || to.join() === from.join()) continue;
      if (LAYERS.indexOf(to[0]) > LAYERS.indexOf(layer)) {
        violations.add(`${file} uses ${to[0]}/, which is a later layer`);
      } else if (layer === 'render' && to[0] === 'store') {
        violations.add(`${file} uses store/, but must be given an answer`);
      } else if (to[0] === layer) {
        let depth = 1;
        while (from[depth] === to[depth]) depth++;
        const [user, used] = [from, to].map((names) => names.slice(0, depth + 1).join('/'));
        graph.set(user, (graph.get(user) ?? new Set()).add(used));
      }
    }
  }
  const circles = circlesIn(graph).map((circle) => `a circle: ${circle.join(' → ')}`);
  return [...violations, ...circles];
}
