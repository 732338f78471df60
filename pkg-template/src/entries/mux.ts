// `loopscope/mux`: the sink for the custom dimensions of Mux Data.
export type { Dimensions, FigureName } from '../sinks/mux/dimensions.js';
export { type MuxPlayer, type MuxSink, muxSink, type MuxSinkOptions } from '../sinks/mux/sink.js';
export type { ViewFigures, ViewTimings } from '../sinks/mux/view.js';
