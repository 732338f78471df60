// Posts summaries to an OpenTelemetry endpoint, as OTLP/HTTP metrics in Protocol Buffers.
//
// Not as JSON, which some receivers refuse and others acknowledge with the histograms lost.
import type { SinkObject } from '../../types.js';
import { type HeadersOption, withHeaders } from '../headers.js';
import { post, sinkError } from '../request.js';
import { isHttpUrl, refusingSink } from '../setup.js';
import { BY_RULE, DEFAULT_BY, isDimension } from './attributes.js';
import { toRequest } from './metrics.js';
import { toArray } from './protobuf.js';

export interface OtlpSinkOptions {
  /** Whatever is in a page is public, so use a key that can only write. */
  headers?: HeadersOption;
  /** What tells series apart. Default: `version`, `env`, `platform`, `model` and `screen`. */
  by?: readonly string[];
  /** 2^scale buckets for each doubling, from 0 to 6. Default 6, where a bucket is 1.1% wide. */
  scale?: number;
  /** Finds the stored summaries of earlier launches. Default: made from the URL. */
  id?: string;
}

const SCALES = [0, 1, 2, 3, 4, 5, 6];
/** Those that OTLP allows, and 401, which a fresh token can mend. */
const RETRYABLE_STATUSES = [401, 429, 502, 503, 504];
const HAS_NO_PATH = /^https?:\/\/[^/?]+\/?$/i;
/** A reply whose `partial_success` begins with a `rejected_data_points` that is not 0. */
// eslint-disable-next-line no-control-regex
const REJECTS_POINTS = /^\n[^]{1,2}\x08[^\0]/;

function readReply(text: string): void {
  if (REJECTS_POINTS.test(text)) throw sinkError('the receiver rejected data points', false);
  // Such as a hotel's login page.
  if (text[0] === '<') throw sinkError('the reply is a web page', true);
}

function isRetryable(status: number): boolean {
  return RETRYABLE_STATUSES.indexOf(status) >= 0;
}

/** Sends each summary as delta histograms to `url`, or to its `/v1/metrics` if it has no path. */
export function otlpSink(url: string, options?: OtlpSinkOptions): SinkObject {
  const { headers, by = DEFAULT_BY, scale = 6, id } = options || {};
  const problem =
    (!isHttpUrl(url) && 'the first argument must be a URL') ||
    (!(Array.isArray(by) && by.every(isDimension)) && BY_RULE) ||
    (SCALES.indexOf(scale) < 0 && 'scale must be a whole number from 0 to 6');
  if (problem) return refusingSink('otlpSink', problem);
  const endpoint = HAS_NO_PATH.test(url) ? url.replace(/\/?$/, '/v1/metrics') : url;

  // There is no `beacon`: receivers refuse the only content types that a beacon can have.
  return {
    id: id || 'otlp:' + url,
    send(summary) {
      const request = toRequest(summary, by, scale);
      if (!request) return undefined;
      return withHeaders(headers, (current) => {
        current['Content-Type'] = 'application/x-protobuf';
        return post(endpoint, toArray(request), current, readReply, isRetryable);
      });
    },
  };
}
