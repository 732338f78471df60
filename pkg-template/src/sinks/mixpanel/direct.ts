// Posts events to Mixpanel's `/track`, with no SDK.
import { quietly } from '../../errors.js';
import { toJson } from '../../json.js';
import { assign } from '../../labels.js';
import type { SinkObject, Summary } from '../../types.js';
import { EVENT_NAME } from '../events.js';
import { beacon, post, sinkError } from '../request.js';
import { isHttpUrl, isText, refusingSink } from '../setup.js';
import { toProperties } from './properties.js';
import { eventTime } from './time.js';

export interface MixpanelSinkOptions {
  /** The project token. */
  token: string;
  /** Where the project keeps its data. Default `us`. */
  region?: 'us' | 'eu' | 'in';
  /** The URL of a proxy, without `/track`. It wins over `region`. */
  host?: string;
  /**
   * `false` dates every event by its arrival: none is lost to a slow clock, but repeats may count.
   * Default `true`.
   */
  trustClock?: boolean;
  /** Finds the stored summaries of earlier launches. Default: made from the token. */
  id?: string;
}

/** A content type that needs no preflight. */
const FORM = { 'Content-Type': 'application/x-www-form-urlencoded' };

/**
 * Mixpanel refuses with a 200. A 200 that is not its reply at all, such as a hotel's login page, is
 * tried again.
 */
function readReply(text: string): void {
  const reply = quietly(() => JSON.parse(text) as unknown);
  const { status = reply, error } = Object(reply) as { status?: unknown; error?: string };
  if (status === 0)
    throw sinkError('Mixpanel refused the events' + (error ? ': ' + error : ''), false);
  if (status !== 1) throw sinkError('the reply is not from Mixpanel', true);
}

/** Sends one event for each slice straight to Mixpanel. */
export function mixpanelSink(options: MixpanelSinkOptions): SinkObject {
  const { token, region = 'us', host, trustClock = true, id } = options || {};
  const problem =
    (!isText(token) && 'token must be given') ||
    (['us', 'eu', 'in'].indexOf(region) < 0 && 'region must be us, eu or in') ||
    (host !== undefined && !isHttpUrl(host) && 'host must be a URL') ||
    (typeof trustClock !== 'boolean' && 'trustClock must be true or false');
  if (problem) return refusingSink('mixpanelSink', problem);

  const base = host || `https://api${region === 'us' ? '' : '-' + region}.mixpanel.com`;
  // `ip=0` and the empty `distinct_id` keep the viewer's address and place out, and create no user.
  const url = base.replace(/\/+$/, '') + '/track?verbose=1&ip=0';

  function toBody(summary: Summary): string {
    const events = toProperties(summary, trustClock ? eventTime(summary) : undefined).map(
      (properties) => ({
        event: EVENT_NAME,
        properties: assign(properties, { token, distinct_id: '' }),
      }),
    );
    return 'data=' + encodeURIComponent(toJson(events));
  }

  return {
    id: id || 'mixpanel:' + token,
    send: (summary) => post(url, toBody(summary), FORM, readReply),
    // The repeat that follows a beacon would count twice if it had no time, so such a summary takes
    // a normal request.
    beacon: (summary) => !(trustClock && !eventTime(summary)) && beacon(url, toBody(summary)),
    removesRepeats: trustClock,
  };
}
