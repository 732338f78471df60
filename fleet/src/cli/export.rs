//! `loopscope export`.

use super::{StoreArg, emit, variable};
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

const DEFAULT_STATE: &str = "loopscope-export.json";

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    /// All the points, as one OTLP/JSON request
    Json,
    /// The totals, as /metrics would show them at the end
    Prometheus,
}

#[derive(clap::Args)]
#[command(
    after_help = "It follows the store until it is stopped; with --since or --until it ends there. Keys go in \
                        OTEL_EXPORTER_OTLP_HEADERS, such as dd-api-key=KEY."
)]
pub struct Args {
    /// Push to this OTLP/HTTP receiver. Default: from OTEL_EXPORTER_OTLP_ENDPOINT or its like for metrics
    #[arg(long, value_name = "URL")]
    endpoint: Option<String>,
    /// What the receiver takes. Default: delta with a dd-api-key header, else cumulative
    #[arg(long, value_name = "KIND", ignore_case = true, hide_env_values = true)]
    #[arg(env = "OTEL_EXPORTER_OTLP_METRICS_TEMPORALITY_PREFERENCE")]
    temporality: Option<Temporality>,
    /// Serve the figures at /metrics on this address, for Prometheus to scrape
    #[arg(long, value_name = "ADDR")]
    listen: Option<String>,
    /// Print the figures, and send nothing. Without --since, those of the last hour
    #[arg(long, ignore_case = true, conflicts_with_all = ["listen", "state"])]
    format: Option<Format>,
    #[command(flatten)]
    request: Request,
    /// Where it keeps its place. Default: loopscope-export.json, or nowhere with --since or --until
    #[arg(long, value_name = "FILE")]
    state: Option<PathBuf>,
    #[command(flatten)]
    store: StoreArg,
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
    let listener = super::listen(address)?;
    let address = listener.local_addr()?;
    let access = super::access(address);
    ensure!(
        !matches!(access, Access::Closed),
        "scraping over the network needs a token: set LOOPSCOPE_TOKEN"
    );
    emit(&format!("Metrics: http://{address}/metrics\n"), None)?;
    Ok(Scrapes { listener, access, registry })
}

pub fn run(
    Args { endpoint, temporality, listen, format, mut request, state, store }: Args,
) -> Result<ExitCode> {
    let (endpoint, resource) =
        (Endpoint::find(endpoint.as_deref(), &variable)?, environment::resource(&variable)?);
    ensure!(
        endpoint.is_some() || listen.is_some() || format.is_some(),
        "say where the figures go: --endpoint URL to push, --listen ADDR to be scraped, or --format json to print"
    );
    let is_datadog = endpoint.as_ref().is_some_and(Endpoint::is_datadog);
    let temporality = temporality.unwrap_or(if is_datadog {
        Temporality::Delta
    } else {
        Temporality::Cumulative
    });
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
        let mut receiver = endpoint.filter(|_| format.is_none()).map(|endpoint| {
            tracing::info!(
                host = endpoint.host(),
                temporality = plan.identity()["--temporality"],
                "pushing OTLP"
            );
            Receiver::new(endpoint)
        });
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
