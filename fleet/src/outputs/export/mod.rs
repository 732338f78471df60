//! Sends the fleet's distributions to other systems: interval by interval, in order, each once.

pub mod environment;
pub mod exponential;
pub mod figures;
pub mod health;
mod lateness;
mod otlp;
mod output;
pub mod plan;
pub mod prometheus;
pub mod receiver;
pub mod roster;
pub mod state;
pub mod waiting;

pub use output::{Output, Reply};

use crate::model::signal::Signal;
use crate::model::time::{HOUR_MS, moment};
use crate::store::Store;
use anyhow::{Context, Result, ensure};
use loopscope_summary::Labels;
use plan::Plan;
use state::{State, StateFile};
use std::ops::ControlFlow::{self, Break, Continue};
use std::time::Duration;

/// Datadog's limit is 500 KB, the least of the receivers we know.
const MAX_REQUEST_BYTES: usize = 450_000;
/// Of a one-off. An export that follows the store never gives up.
const MOST_ATTEMPTS: u32 = 6;
/// A long sleep would miss a change of the wall clock.
const LONGEST_SLEEP_MS: i64 = 10_000;

/// An export, with all that it needs.
pub struct Export<'a> {
    /// What to export.
    pub plan: &'a Plan,
    /// From where.
    pub store: &'a dyn Store,
    /// Where to push, if anywhere.
    pub output: Option<&'a mut dyn Output>,
    /// The attributes of what is pushed.
    pub resource: Labels,
    /// Where to show totals, if anywhere.
    pub totals: Option<&'a prometheus::Totals>,
    /// Where to keep its place, if anywhere.
    pub file: Option<StateFile>,
    /// Where to count.
    pub health: health::Health,
    /// The time.
    pub clock: &'a dyn waiting::Clock,
    /// For jitter.
    pub dice: fastrand::Rng,
}

impl Export<'_> {
    /// Runs to the plan's end, or until the clock says to stop. A one-off fails unless all its
    /// points were taken.
    pub fn run(mut self) -> Result<()> {
        let mut state = self.begin()?;
        let followed = self.follow(&mut state);
        if self.plan.until_ms.is_none() {
            return followed.map(|_| tracing::info!(next = moment(state.next_ms), "stopped"));
        }
        let finished =
            followed.and_then(|flow| flow.continue_value().context("it was told to stop"));
        finished.with_context(|| {
            format!("the export is complete only up to {}", moment(self.done_until(&state)))
        })?;
        let (sent, lost) = (self.health.sent.get(), self.health.lost.get());
        ensure!(lost == 0, "the receiver refused {lost} of {} points", sent + lost);
        if self.health.groups.get() == 0 {
            tracing::warn!(
                until = moment(state.next_ms),
                "no settled interval had samples; see --since and --settle"
            );
        }
        tracing::info!(until = moment(state.next_ms), points = sent, "finished");
        Ok(())
    }

    fn begin(&self) -> Result<State> {
        let now_ms = self.clock.now_ms();
        let earlier = self.file.as_ref().map(|file| file.load(self.plan)).transpose()?.flatten();
        let is_resumed = earlier.is_some();
        let state = earlier.map_or_else(|| State::new(self.plan, now_ms), Ok)?;
        tracing::info!(
            since = moment(self.done_until(&state)),
            from_state_file = is_resumed,
            "exporting"
        );
        if !state.pending.is_empty() {
            ensure!(
                self.output.is_some(),
                "the state holds points that were not yet sent, so it needs an endpoint"
            );
            tracing::warn!(
                "the last run ended before an acknowledgement, so one request may arrive twice"
            );
        }
        let is_old = state.next_ms + self.plan.interval_ms < now_ms - HOUR_MS;
        if is_old && self.output.as_ref().is_some_and(|output| output.may_ignore_old_points()) {
            tracing::warn!(
                "the first points are over an hour old, and some receivers ignore those"
            );
        }
        // Also now, so that a store that is down from the start does not move the beginning.
        self.save(&state)?;
        self.publish(&state);
        Ok(state)
    }

    fn done_until(&self, state: &State) -> i64 {
        state.next_ms - if state.pending.is_empty() { 0 } else { self.plan.interval_ms }
    }

    fn save(&self, state: &State) -> Result<()> {
        self.health.done_until.set(self.done_until(state) / 1000);
        self.file.as_ref().map_or(Ok(()), |file| file.save(state))
    }

    fn publish(&self, state: &State) {
        if let Some(totals) = self.totals {
            totals.set(state.totals());
        }
    }

    /// Breaks when told to stop.
    fn follow(&mut self, state: &mut State) -> Result<ControlFlow<()>> {
        let (mut lateness, mut most_bytes, mut failures) =
            (lateness::Lateness::default(), MAX_REQUEST_BYTES, 0);
        let mut outage = waiting::Outage::default();
        loop {
            let end_ms = state.next_ms + self.plan.interval_ms;
            let unsettled_ms =
                (end_ms + self.plan.settle_ms).max(outage.settled_ms) - self.clock.now_ms();
            let mut pause = Duration::ZERO;
            let setback = if !state.pending.is_empty() {
                self.push(state, &mut most_bytes)?
            } else if self.plan.until_ms.is_some_and(|until_ms| end_ms > until_ms) {
                return Ok(Continue(()));
            } else if unsettled_ms > 0 {
                pause = Duration::from_millis(unsettled_ms.min(LONGEST_SLEEP_MS) as u64);
                None
            } else {
                self.read(state, &mut lateness, &mut outage)?
            };
            failures = if setback.is_some() { failures + 1 } else { 0 };
            if let Some((error, asked)) = setback {
                if self.plan.until_ms.is_some() && failures == MOST_ATTEMPTS {
                    return Err(error.context(format!("{MOST_ATTEMPTS} attempts failed")));
                }
                pause = waiting::pause(failures, asked, &mut self.dice);
                tracing::warn!(
                    error = crate::system::log::causes(&error),
                    pause_ms = pause.as_millis() as u64,
                    "will try again"
                );
            }
            if !self.clock.sleep(pause) {
                return Ok(Break(()));
            }
        }
    }

    /// Reads the next interval whole, or leaves the state as it was.
    fn read(
        &mut self,
        state: &mut State,
        lateness: &mut lateness::Lateness,
        outage: &mut waiting::Outage,
    ) -> Result<Option<Setback>> {
        let (plan, start_ms) = (self.plan, state.next_ms);
        let read = plan
            .signals
            .iter()
            .map(|&signal| Ok((signal, figures::read(self.store, plan, signal, start_ms)?)));
        let signals = match read.collect::<Result<Vec<_>>>() {
            Ok(signals) => signals,
            Err(error) => {
                self.health.store_failures.inc();
                outage.note_failure(self.clock.now_ms());
                return Ok(Some((error.context("the store cannot be read"), None)));
            }
        };
        if plan.until_ms.is_none() && outage.ends(self.clock.now_ms(), plan.settle_ms) {
            tracing::info!(
                until = moment(outage.settled_ms),
                "the store is back; waiting for devices to send again"
            );
            return Ok(None);
        }
        let (mut groups, mut folded) = (0, 0);
        for (signal, read) in signals {
            if signal == Signal::Lag && plan.until_ms.is_none() {
                let observed_ms = read.values().map(|figures| figures.histogram.count()).sum();
                lateness.note(start_ms, observed_ms, self.store, plan, &self.health);
            }
            groups += read.len();
            let advance = state
                .rosters
                .entry(signal.name().into())
                .or_default()
                .advance(plan, signal, start_ms, read);
            if advance.left_out > 0 {
                self.health.left_out.inc_by(advance.left_out as u64);
                tracing::warn!(
                    signal = signal.name(),
                    groups = advance.left_out,
                    "even the overflow has no place"
                );
            }
            folded += advance.folded;
            state.pending.extend(advance.points.into_iter().filter(|_| self.output.is_some()));
        }
        if self.health.folded.set(folded as i64) == 0 && folded > 0 {
            tracing::warn!(
                since = moment(start_ms),
                groups = folded,
                "groups past --max-series go into the overflow"
            );
        }
        tracing::debug!(since = moment(start_ms), groups, "read an interval");
        self.health.groups.inc_by(groups as u64);
        state.next_ms += plan.interval_ms;
        self.save(state)?;
        self.publish(state);
        Ok(None)
    }

    /// Makes one attempt with the first of the pending points.
    fn push(&mut self, state: &mut State, most_bytes: &mut usize) -> Result<Option<Setback>> {
        let otlp::Batch { message, taken, data_points } =
            otlp::batch(&state.pending, self.plan, &self.resource, *most_bytes);
        let bytes = prost::Message::encoded_len(&message);
        let output = self.output.as_mut().context("there is no endpoint")?;
        let (lost, error) = match output
            .send(message, self.clock.now_ms())
            .context("cannot send to the receiver")?
        {
            Reply::Later(error, asked) => {
                self.health.receiver_failures.inc();
                return Ok(Some((error.context("cannot send to the receiver"), asked)));
            }
            Reply::TooLarge if taken > 1 => {
                *most_bytes = bytes / 2;
                tracing::warn!(
                    bytes,
                    "the receiver finds a request too large, so they will be smaller"
                );
                return Ok(None);
            }
            Reply::TooLarge => {
                (data_points, "one series alone is too large for it; lower --scale".into())
            }
            Reply::Refused(error) => (data_points, error),
            Reply::Taken { rejected, message } => (rejected.min(data_points), message),
        };
        if lost > 0 {
            let since = moment(self.done_until(state));
            tracing::error!(
                since,
                points = lost,
                error,
                "the receiver refused points, which are not sent again"
            );
        } else if !error.is_empty() {
            tracing::warn!(warning = error, "the receiver took the points with a warning");
        }
        self.health.lost.inc_by(lost);
        self.health.sent.inc_by(data_points - lost);
        state.pending.drain(..taken);
        self.save(state)?;
        Ok(None)
    }
}

/// A failure that may pass, and the rest that was asked for.
type Setback = (anyhow::Error, Option<Duration>);
