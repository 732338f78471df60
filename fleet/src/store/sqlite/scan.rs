//! One thread's work on one query: adds each block to the query's groups.

use super::blocks::columns::Block;
use super::blocks::reader::Snapshot;
use super::blocks::totals;
use super::histograms::{ArrayBudget, Histograms, SliceCounts, jackknife_group_of};
use super::keys::{Run, SliceKeys};
use super::tally::Tally;
use crate::model::query::{Detail, Query};
use crate::model::signal::Signal;
use anyhow::Result;

pub fn can_use_totals(query: &Query) -> bool {
    query.signal == Signal::Lag
        && query.detail > Detail::Counts
        && query.is_by_whole_windows()
        && query.by.iter().all(|dimension| totals::DIMENSIONS.contains(&dimension.0.as_str()))
}

pub struct Scan<'q> {
    query: &'q Query,
    pub keys: SliceKeys<'q>,
    /// These two by group.
    pub tallies: Vec<Tally>,
    pub histograms: Vec<Histograms>,
}

impl<'q> Scan<'q> {
    pub fn new(query: &'q Query) -> Self {
        Self { query, keys: SliceKeys::new(query), tallies: Vec::new(), histograms: Vec::new() }
    }

    /// The signal's column is most of a block, so it is read only if it is needed.
    pub fn add(
        &mut self,
        snapshot: &Snapshot,
        block: &mut Block,
        budget: &mut ArrayBudget,
    ) -> Result<()> {
        let mut runs = self.keys.runs_in(snapshot, block)?;
        self.tallies.resize_with(self.keys.keys.len(), Tally::default);
        self.histograms.resize_with(self.keys.keys.len(), Histograms::default);
        if self.query.signal != Signal::Lag && !runs.is_empty() {
            snapshot.load_samples(block, self.query.signal)?;
        }
        self.add_counts(block, &runs);
        if can_use_totals(self.query) {
            self.add_totals(block, &mut runs)?;
        }
        if self.query.detail > Detail::Counts && !runs.is_empty() {
            snapshot.load_samples(block, self.query.signal)?;
            self.add_histograms(block, &runs, budget)?;
        }
        Ok(())
    }

    fn add_counts(&mut self, block: &Block, runs: &[Run]) {
        let Query { signal, detail, .. } = self.query;
        let is_whole = self.query.is_by_whole_windows();
        let column = block.samples.get(signal).filter(|_| *signal != Signal::Lag);
        for run in runs {
            let (tally, window) = (&mut self.tallies[run.group], &block.windows[run.window]);
            let slices = run.slices.clone();
            let samples = match column {
                Some(column) => slices.map(|slice| column.get(slice).count).sum(),
                // The time that they stand for tells how many `lag` samples there are.
                None => {
                    let time_ms: u64 = slices.map(|at| block.slices[at].lag.observed_ms).sum();
                    time_ms / u64::from(window.sample_interval_ms.max(1))
                }
            };
            tally.add(block, run, samples, is_whole);
            if *detail > Detail::Counts {
                tally.add_clock_step(window, samples);
            }
        }
    }

    /// Adds each total whose windows are all in one group, and takes those out of `runs`.
    fn add_totals(&mut self, block: &Block, runs: &mut Vec<Run>) -> Result<()> {
        let mut groups = vec![None; block.windows.len()];
        runs.iter().for_each(|run| groups[run.window] = Some(run.group));
        for total in block.totals()? {
            let mut own = total.windows.iter().map(|at| groups.get(*at).copied().flatten());
            if let Some(group) = own.next().flatten()
                && own.all(|other| other == Some(group))
            {
                self.histograms[group].add_total(
                    self.query.detail,
                    &total.by_jackknife_group,
                    &total.by_context,
                )?;
                total.windows.iter().for_each(|at| groups[*at] = None);
            }
        }
        runs.retain(|run| groups[run.window].is_some());
        Ok(())
    }

    fn add_histograms(
        &mut self,
        block: &Block,
        runs: &[Run],
        budget: &mut ArrayBudget,
    ) -> Result<()> {
        let Query { signal, detail, .. } = self.query;
        let column = &block.samples[signal];
        for run in runs {
            let window = &block.windows[run.window];
            let weight = signal.sample_weight(window.sample_interval_ms) as u32;
            let jackknife_group =
                jackknife_group_of(window.is_sessionless, window.cohort, window.session);
            for slice in run.slices.clone() {
                let (samples, context) = (column.get(slice), block.slices[slice].context);
                if samples.count > 0 {
                    let counts = SliceCounts { samples, weight, jackknife_group, context };
                    self.histograms[run.group].add(*detail, &counts, budget)?;
                }
            }
        }
        Ok(())
    }
}
