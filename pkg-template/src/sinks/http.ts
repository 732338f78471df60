// The sink for any HTTP endpoint.
import { quietly } from '../errors.js';
import type { Labels, SinkObject } from '../types.js';
import { beacon, post } from './request.js';

export interface HttpSinkOptions {
  /** They make every request need a CORS preflight, and rule out a beacon on hide. */
  headers?: Labels;
  /**
   * Finds the stored summaries of earlier launches. Default: the URL. Set it if that changes
   * between launches.
   */
  id?: string;
  /** `false` if the endpoint would count a repeated `session` and `seq` twice. Default `true`. */
  removesRepeats?: boolean;
}

/** Posts each summary to `url` as JSON, labelled `text/plain` so that it needs no preflight. */
export function httpSink(url: string, options?: HttpSinkOptions): SinkObject {
  const { headers, id, removesRepeats } = options || {};
  return {
    // Without a URL there is no id, and `start` refuses the sink.
    id: (typeof url === 'string' && url && (id || url)) as string,
    send: (summary) =>
      post(url, JSON.stringify(summary), headers || {}, (text) =>
        quietly(() => JSON.parse(text) as unknown),
      ),
    beacon: (summary) => !headers && beacon(url, JSON.stringify(summary)),
    removesRepeats: removesRepeats !== false,
  };
}
