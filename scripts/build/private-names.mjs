// Finds the property names that only a bundle's own modules use, which the minifier may shorten.
//
// They are read from the modules' types. The minifier leaves the browser's own names alone.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import ts from 'typescript';
import { ROOT } from '../lib/run.mjs';

/** These describe the objects of others: the app's, a platform's, a library's or a vendor's. */
const FOREIGN = /src\/(types\.ts|json\.ts|identity\/|compat\/|sinks\/)/;
/** Data of these is stored, or shared with other copies. Their methods are private all the same. */
const KEEPS_DATA = /src\/(delivery\/control|page-probes)\.ts/;

/** @param {ts.TypeElement} member */
function isMethod(member) {
  if (ts.isMethodSignature(member)) return true;
  return ts.isPropertySignature(member) && !!member.type && ts.isFunctionTypeNode(member.type);
}

/** @param {string[]} paths the TypeScript of one bundle, from the project's root */
export function findPrivateNames(paths) {
  /** @type {Set<string>} */
  const own = new Set();
  /** @type {Set<string>} */
  const others = new Set();
  for (const path of paths) {
    /** @param {ts.Node} node */
    const visit = (node) => {
      if (ts.isStringLiteral(node)) others.add(node.text);
      if (ts.isTypeElement(node) && node.name && ts.isIdentifier(node.name)) {
        const isOwn = !FOREIGN.test(path) && (isMethod(node) || !KEEPS_DATA.test(path));
        (isOwn ? own : others).add(node.name.text);
      }
      ts.forEachChild(node, visit);
    };
    visit(
      ts.createSourceFile(path, readFileSync(join(ROOT, path), 'utf8'), ts.ScriptTarget.Latest),
    );
  }
  return [...own].filter((name) => !others.has(name));
}
