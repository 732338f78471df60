export interface Upload {
  /** The `app.name` and `app.version` that the app gives to `start`. */
  app: string;
  version: string;
  /** The address of `loopscope serve`. */
  collector?: string;
  /** For the collector. Default: the variable `LOOPSCOPE_TOKEN`. */
  token?: string;
  /** In place of `collector`: what `--store` takes. The `loopscope` command must be on `PATH`. */
  store?: string;
}

export interface Options {
  /** Packages that get checkpoints too, or `true` for all. Default: none. */
  dependencies?: boolean | string[];
  /** Files whose path matches get no checkpoints. */
  exclude?: RegExp;
  /** Uploads the source maps once the build is written, and fails the build if that fails. */
  upload?: Upload | false;
}

// Each type says only what its bundler asks of a plugin, so that the others need not be installed.
export function vite(options?: Options): { name: string };
export function rollup(options?: Options): { name: string };
export function webpack(options?: Options): { apply(compiler: unknown): void };
export function esbuild(options?: Options): { name: string; setup(build: unknown): void };
