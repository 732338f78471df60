//! `loopscope export`.

use super::io::{emit, variable};
use super::selection::SelectionArgs;
use super::store_arg::StoreArg;
use crate::model::time::{parse_age, parse_delay};
use crate::outputs::export::environment::{self, Endpoint};
use crate::outputs::export::plan::{Request, Temporality};
use crate::outputs::export::{
    Export, Output, Reply, health::Health, prometheus::Totals, receiver::Receiver, state::StateFile,
};
use crate::serve::Access;
use crate::serve::exporter::{self, Scrapes};
use crate::store::IfMissing;
use anyhow::{Result, ensure};
use opentelemetry_proto::tonic::metrics::v1::ResourceMetrics;
use prometheus_client::registry::Registry;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;
use std::time::Duration;

const DEFAULT_STATE: &str = "loopscope-export.json";

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    /// All the points, as one OTLP/JSON request
    Json,
    /// The totals, as /metrics would show them at the end
    Prometheus,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum TemporalityArg {
    /// Each point is one interval: for Datadog
    #[value(alias = "lowmemory")]
    Delta,
    /// Each point is the total so far: for Prometheus, Grafana and VictoriaMetrics
    Cumulative,
}

#[derive(clap::Args)]
#[command(
    after_help = "It follows the store until it is stopped; with --since or --until it ends \
        there. Keys go in \
                        OTEL_EXPORTER_OTLP_HEADERS, such as dd-api-key=KEY."
)]
pub struct Args {
    /// Push to this OTLP/HTTP receiver. Default: from OTEL_EXPORTER_OTLP_ENDPOINT or its like for
    /// metrics
    #[arg(long, value_name = "URL")]
    endpoint: Option<String>,
    /// What the receiver takes. Default: delta with a dd-api-key header, else cumulative
    #[arg(long, value_name = "KIND", ignore_case = true, hide_env_values = true)]
    #[arg(env = "OTEL_EXPORTER_OTLP_METRICS_TEMPORALITY_PREFERENCE")]
    temporality: Option<TemporalityArg>,
    /// Serve the figures at /metrics on this address, for Prometheus to scrape
    #[arg(long, value_name = "ADDR")]
    listen: Option<String>,
    /// Print the figures, and send nothing. Without --since, those of the last hour
    #[arg(long, ignore_case = true, conflicts_with_all = ["listen", "state"])]
    format: Option<Format>,
    #[command(flatten)]
    series: SeriesArgs,
    /// Where it keeps its place. Default: loopscope-export.json, or nowhere with --since or --until
    #[arg(long, value_name = "FILE")]
    state: Option<PathBuf>,
    #[command(flatten)]
    store: StoreArg,
}

/// The flags that say what is exported.
#[derive(clap::Args)]
pub struct SeriesArgs {
    /// One series for each value, or each combination: model, version, screen and so on
    #[arg(long, value_name = "DIM[,DIM]", value_delimiter = ',')]
    by: Vec<String>,
    /// Any of lag, task, microtask, raf, frame, input, cpu, launch and timing.NAME; or all, which
    /// is every one but the timings
    #[arg(
        long = "signal",
        value_name = "NAME[,NAME]",
        value_delimiter = ',',
        default_value = "lag"
    )]
    signals: Vec<String>,
    #[command(flatten)]
    selection: SelectionArgs,
    /// The time that one point covers
    #[arg(long, value_name = "AGE", default_value = "5m", value_parser = parse_age)]
    interval: i64,
    /// How long after an interval's end to wait for its summaries. Later ones are not exported
    #[arg(long, value_name = "AGE", default_value = "15m", value_parser = parse_delay)]
    settle: Duration,
    /// The most series for each signal; the rest are merged into an overflow series
    #[arg(long, value_name = "N", default_value_t = 1000)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=100_000))]
    max_series: u32,
    /// 2^N buckets for each doubling: at 3 they are 9% wide, at 5 they are 2%
    #[arg(long, value_name = "N", default_value_t = 3)]
    #[arg(value_parser = clap::value_parser!(u8).range(0..=6))]
    scale: u8,
    /// What the metrics' names start with. Give each export to one receiver its own
    #[arg(long, value_name = "NAME", default_value = "loopscope")]
    prefix: String,
}

impl From<SeriesArgs> for Request {
    fn from(args: SeriesArgs) -> Self {
        Self {
            by: args.by,
            signals: args.signals,
            selection: args.selection.into(),
            interval_ms: args.interval,
            settle: args.settle,
            max_series: args.max_series,
            scale: args.scale,
            prefix: args.prefix,
        }
    }
}

/// Writes a request piece by piece, since a long span would not fit in memory.
#[derive(Default)]
struct JsonPrinter {
    has_begun: bool,
}

impl JsonPrinter {
    const OPENING: &str = "{\"resourceMetrics\":[";

    fn finish(self) -> Result<()> {
        emit(&format!("{}\n]}}\n", if self.has_begun { "" } else { Self::OPENING }), None)
    }
}

impl Output for JsonPrinter {
    fn send(&mut self, message: ResourceMetrics, _: i64) -> Result<Reply> {
        let before = if std::mem::replace(&mut self.has_begun, true) { "," } else { Self::OPENING };
        emit(&format!("{before}\n{}", serde_json::to_string(&message)?), None)?;
        Ok(Reply::Taken { rejected: 0, message: String::new() })
    }
}

fn scrapes(address: &str, registry: Registry) -> Result<Scrapes> {
    let listener = super::io::listen(address)?;
    let address = listener.local_addr()?;
    let access = super::io::access(address);
    ensure!(
        !matches!(access, Access::Closed),
        "scraping over the network needs a token: set LOOPSCOPE_TOKEN"
    );
    emit(&format!("Metrics: http://{address}/metrics\n"), None)?;
    Ok(Scrapes { listener, access, registry })
}

pub fn run(args: Args) -> Result<ExitCode> {
    let Args { endpoint, temporality, listen, format, series, state, store } = args;
    let mut request = Request::from(series);
    let (endpoint, resource) =
        (Endpoint::find(endpoint.as_deref(), &variable)?, environment::resource(&variable)?);
    ensure!(
        endpoint.is_some() || listen.is_some() || format.is_some(),
        "say where the figures go: --endpoint URL to push, --listen ADDR to be scraped, or \
         --format json to print"
    );
    let is_datadog = endpoint.as_ref().is_some_and(Endpoint::is_datadog);
    let temporality = match temporality {
        Some(TemporalityArg::Delta) => Temporality::Delta,
        None if is_datadog => Temporality::Delta,
        Some(TemporalityArg::Cumulative) | None => Temporality::Cumulative,
    };
    ensure!(
        !is_datadog || temporality == Temporality::Delta,
        "Datadog takes only --temporality delta"
    );
    if format.is_some() && !request.is_one_off() {
        request.selection.since = Some("1h".into());
    }
    let store = store.open(IfMissing::Refuse)?;
    let plan = request.plan(temporality, &store.label_names()?, crate::model::time::now_ms())?;
    let path = state.or_else(|| (!request.is_one_off()).then(|| DEFAULT_STATE.into()));
    let file = path.as_deref().map(StateFile::lock).transpose()?;

    let (totals, mut registry) = (Arc::new(Totals::new(&plan)), Registry::default());
    registry.register_collector(Box::new(totals.clone()));
    let are_totals_shown = listen.is_some() || format == Some(Format::Prometheus);
    let (health, scrapes, printed) = match listen {
        Some(address) => (Health::new(&mut registry), Some(scrapes(&address, registry)?), None),
        None => (Health::default(), None, Some(registry).filter(|_| are_totals_shown)),
    };
    exporter::run(scrapes, move |clock| {
        let mut printer = (format == Some(Format::Json)).then(JsonPrinter::default);
        let receiver = endpoint.filter(|_| format.is_none()).map(|endpoint| {
            tracing::info!(
                host = endpoint.host(),
                temporality = plan.identity()["--temporality"],
                "pushing OTLP"
            );
            Receiver::new(endpoint)
        });
        let mut receiver = receiver.transpose()?;
        let output = printer
            .as_mut()
            .map(|it| it as &mut dyn Output)
            .or(receiver.as_mut().map(|it| it as _));
        let (totals, dice) = (are_totals_shown.then_some(&*totals), fastrand::Rng::new());
        Export {
            plan: &plan,
            store: &*store,
            output,
            resource,
            totals,
            file,
            health,
            clock: &clock,
            dice,
        }
        .run()?;
        if let Some(registry) = printed {
            emit(&crate::system::instruments::exposition(&registry)?, None)?;
        }
        printer.map_or(Ok(()), JsonPrinter::finish)
    })?;
    Ok(ExitCode::SUCCESS)
}
