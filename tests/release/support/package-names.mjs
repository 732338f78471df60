// Lists the names that an app can depend on, in the package that is built under `root`.
import { readdirSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { runInNewContext } from 'node:vm';
import ts from 'typescript';

function importsOf(root) {
  const { exports } = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));
  return Object.entries(exports)
    .filter(([, files]) => files.import)
    .map(([subpath, files]) => ({ specifier: `loopscope${subpath.slice(1)}`, ...files }));
}

/** What each module exports, and what each script adds to the global. */
export async function listExports(root) {
  const names = {};
  for (const { specifier, ...files } of importsOf(root)) {
    const [esm, cjs] = [files.import, files.require].map((file) => join(root, file));
    names[`import ${specifier}`] = Object.keys(await import(pathToFileURL(esm)));
    names[`require ${specifier}`] = Object.keys(createRequire(import.meta.url)(cjs));
  }
  for (const script of readdirSync(join(root, 'dist')).filter((name) => name.endsWith('.min.js'))) {
    const self = {};
    runInNewContext(readFileSync(join(root, 'dist', script), 'utf8'), { self });
    names[script] = Object.keys(self.Loopscope);
  }
  return names;
}

/** Each declared export with its options, methods and fields, or the strings that it allows. */
export function listDeclarations(root) {
  const imports = importsOf(root);
  const fileOf = (entry) => join(root, entry.import.replace(/\.js$/, '.d.ts'));
  const options = { strict: true, module: ts.ModuleKind.NodeNext, types: [] };
  const program = ts.createProgram(imports.map(fileOf), options);
  const checker = program.getTypeChecker();
  const isOurs = ({ declarations = [] }) =>
    declarations.some((node) => !program.isSourceFileDefaultLibrary(node.getSourceFile()));

  function namesUnder(symbol) {
    const target = symbol.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol;
    const type = checker.getDeclaredTypeOfSymbol(target);
    const members = (type.isUnion() ? type.types : [type]).flatMap((part) =>
      part.isStringLiteral()
        ? [` '${part.value}'`]
        : part
            .getProperties()
            .filter(isOurs)
            .map(({ name }) => `.${name}`),
    );
    return ['', ...new Set(members)].map((member) => symbol.name + member);
  }

  return Object.fromEntries(
    imports.map((entry) => {
      const module = checker.getSymbolAtLocation(program.getSourceFile(fileOf(entry)));
      return [entry.specifier, checker.getExportsOfModule(module).flatMap(namesUnder)];
    }),
  );
}
