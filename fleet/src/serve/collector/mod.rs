//! Takes summaries in, acknowledges them once they are stored, and says whether it is fit to.

mod commit;
pub mod control;
mod probes;
mod readiness;
mod receive;
pub mod retention;
mod rules;

pub use commit::Committer;
pub use readiness::Readiness;
pub use receive::Collector;

use super::access::Access;
use axum::Router;
use axum::routing::post;
use std::sync::Arc;

pub fn routes(collector: Collector, access: Access) -> Router {
    Router::new()
        .route("/v1/summaries", post(receive::receive).options(receive::preflight))
        .merge(probes::routes(access))
        .with_state(Arc::new(collector))
}
