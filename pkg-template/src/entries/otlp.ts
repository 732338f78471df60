// `loopscope/otlp`: the sink for any OpenTelemetry endpoint.
export { otlpSink, type OtlpSinkOptions } from '../sinks/otlp/sink.js';
