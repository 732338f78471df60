// `loopscope/mixpanel`: sinks for Mixpanel.
export { mixpanelSink, type MixpanelSinkOptions } from '../sinks/mixpanel/direct.js';
export { type Mixpanel, mixpanelSdkSink } from '../sinks/mixpanel/sdk.js';
export type { SdkSinkOptions } from '../sinks/setup.js';
