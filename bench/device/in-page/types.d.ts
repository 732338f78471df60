// What the benchmark and the code in its pages agree on.

export interface Settings {
  /** Where to upload. */
  url: string;
  /** Replaces the contestant's own gap between samples. */
  sampleIntervalMs?: number;
  /**
   * Keeps random gaps within a tenth of their mean, so that every page does the same amount of
   * work.
   */
  isEven?: boolean;
}

export interface Handle {
  /** Uploads what has been gathered, and begins a new five minutes. */
  report(): void;
  visit(screen: string): void;
}

type Hdr = typeof import('hdr-histogram-js');

declare global {
  const Loopscope: typeof import('../../../pkg-template/src/entries/index.js');
  const DD_LOGS: typeof import('@datadog/browser-logs').datadogLogs;
  const hdr: Pick<Hdr, 'build' | 'encodeIntoCompressedBase64'>;
  const BOOMR: {
    init(config: object): void;
    addVar(name: string, value: string): void;
    sendBeacon(): void;
  };
}
