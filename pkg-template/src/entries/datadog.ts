// `loopscope/datadog`: sinks for Datadog's logs and RUM.
export { datadogSink, type DatadogSinkOptions } from '../sinks/datadog/direct.js';
export {
  type DatadogLogs,
  datadogLogsSink,
  type DatadogRum,
  datadogRumSink,
} from '../sinks/datadog/sdk.js';
export type { SdkSinkOptions } from '../sinks/setup.js';
