// The sink for any HTTP endpoint.
import { quietly } from '../errors.js';
import { toJson } from '../json.js';
import type { SinkObject } from '../types.js';
import { type HeadersOption, withHeaders } from './headers.js';
import { beacon, isTemporary, post } from './request.js';

export interface HttpSinkOptions {
  /** They make every request need a CORS preflight, and rule out a beacon on hide. */
  headers?: HeadersOption;
  /**
   * Finds the stored summaries of earlier launches. Default: the URL. Set it if that changes
   * between launches.
   */
  id?: string;
  /** `false` if the endpoint would count a repeated `session` and `seq` twice. Default `true`. */
  removesRepeats?: boolean;
}

/** A 401 is about the token, which the app can renew, and not about the summary. */
function isRetryable(status: number): boolean {
  return status === 401 || isTemporary(status);
}

function readReply(text: string): unknown {
  return quietly(() => JSON.parse(text) as unknown);
}

/** Posts each summary to `url` as JSON, labelled `text/plain` so that it needs no preflight. */
export function httpSink(url: string, options?: HttpSinkOptions): SinkObject {
  const { headers, id, removesRepeats } = options || {};
  return {
    // Without a URL there is no id, and `start` refuses the sink.
    id: (typeof url === 'string' && url && (id || url)) as string,
    send: (summary) =>
      withHeaders(headers, (current) =>
        post(url, toJson(summary), current, readReply, isRetryable),
      ),
    beacon: (summary) => !headers && beacon(url, toJson(summary)),
    removesRepeats: removesRepeats !== false,
  };
}
