// Posts logs to Datadog's browser intake, with no SDK.
import { toJson } from '../../json.js';
import { assign } from '../../labels.js';
import type { SinkObject, Summary } from '../../types.js';
import { EVENT_NAME } from '../events.js';
import { beacon, post } from '../request.js';
import { isHttpUrl, isText, refusingSink } from '../setup.js';
import { toAttributes } from './attributes.js';

export interface DatadogSinkOptions {
  /** A client token. Never an API key: whatever is in a page is public. */
  clientToken: string;
  /** Such as `datadoghq.eu` or `us5.datadoghq.com`. Default `datadoghq.com`. */
  site?: string;
  /** The URL of a proxy that takes Datadog's `ddforward` parameter. It wins over `site`. */
  proxy?: string;
  /** Default: `app.name`. */
  service?: string;
  /** Finds the stored summaries of earlier launches. Default: made from the token. */
  id?: string;
}

const SITE = /^([a-z]+\d+\.)?(datadoghq\.(com|eu)|ddog-gov\.com)$/;
const MAX_TAG_CHARS = 200;

/** A comma in a value would start another tag. */
function tag(name: string, value: string): string {
  return (name + ':' + value.toLowerCase().replace(/[^\w./\u00c0-\ud7ff-]/g, '_')).slice(
    0,
    MAX_TAG_CHARS,
  );
}

function requestId(): string {
  const digit = (kind: string): number =>
    (kind === 'x' ? Math.random() * 16 : 8 + Math.random() * 4) | 0;
  return 'xxxxxxxx-xxxx-4xxx-yxxx-xxxxxxxxxxxx'.replace(/[xy]/g, (kind) =>
    digit(kind).toString(16),
  );
}

/**
 * No `date`, so Datadog uses the arrival: it drops a log dated over 18 hours ago, and a TV's clock
 * can be years off.
 */
function toBody(summary: Summary, service: string | undefined): string {
  const { name, version, env } = summary.app;
  const ddtags = (env ? tag('env', env) + ',' : '') + tag('version', version);
  return toAttributes(summary)
    .map((attributes) =>
      toJson(
        assign<object>(
          { message: EVENT_NAME, status: 'info', service: service || name, ddtags },
          attributes,
        ),
      ),
    )
    .join('\n');
}

/** Sends one log for each slice straight to Datadog. */
export function datadogSink(options: DatadogSinkOptions): SinkObject {
  const { clientToken, site = 'datadoghq.com', proxy, service, id } = options || {};
  const problem =
    (!isText(clientToken) && 'clientToken must be given') ||
    (!(isText(site) && SITE.test(site)) && 'site must be a Datadog site such as datadoghq.eu') ||
    (proxy !== undefined && !isHttpUrl(proxy) && 'proxy must be a URL') ||
    (service !== undefined && !isText(service) && 'service must be text');
  if (problem) return refusingSink('datadogSink', problem);

  function url(): string {
    const path =
      `/api/v2/logs?ddsource=browser&dd-api-key=${encodeURIComponent(clientToken)}&dd-evp-origin=browser` +
      `&dd-evp-origin-version=${PACKAGE_VERSION}&dd-request-id=${requestId()}`;
    if (proxy)
      return proxy + (proxy.indexOf('?') < 0 ? '?' : '&') + 'ddforward=' + encodeURIComponent(path);
    return 'https://browser-intake-' + site.replace(/\.(?=.*\.)/g, '-') + path;
  }

  return {
    id: id || 'datadog:' + clientToken,
    send: (summary) => post(url(), toBody(summary, service), {}, () => undefined),
    beacon: (summary) => beacon(url(), toBody(summary, service)),
    removesRepeats: false,
  };
}
