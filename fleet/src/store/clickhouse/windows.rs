//! Visits windows one at a time. They are fetched in pages, each a range of sessions.

use super::binary::{Decode, take_numbers};
use super::client::Client;
use super::labels;
use super::rates::{Rates, group_hash};
use super::sql::{SignalColumns, window_rows};
use crate::model::record::{Record, is_sampled};
use crate::model::window::{Slices, Window, WindowQuery};
use crate::store::contexts::accepts_context;
use crate::store::threads::read_ahead;
use anyhow::{Result, ensure};
use loopscope_summary::{Dropped, Labels};
use rustc_hash::FxHashMap;
use std::collections::hash_map::Entry;
use xxhash_rust::xxh3::xxh3_128;

/// About 100 MB of an answer.
const SLICES_IN_A_PAGE: u64 = 150_000;

pub fn for_each(
    client: &Client,
    query: &WindowQuery,
    visit: &mut dyn FnMut(&Window),
) -> Result<()> {
    let group_hash = group_hash(query.sampling.as_ref().map_or(&[], |sampling| &sampling.by));
    let groups: Vec<(u64, u64, u64)> = client.select(&format!(
        "SELECT {group_hash} AS group_hash, uniqExactIf(session_hash, NOT is_sessionless), count()
         {} GROUP BY group_hash",
        window_rows(&query.filter, None)
    ))?;
    let one_in = |sessions| query.sampling.as_ref().map_or(1, |each| each.one_in(sessions));
    let rates: Rates =
        groups.iter().map(|(group, sessions, _)| (*group, one_in(*sessions))).collect();
    let slices: u64 = groups.iter().map(|(group, _, rows)| rows.div_ceil(rates.of(*group))).sum();
    let pages = slices.div_ceil(SLICES_IN_A_PAGE);

    let signals = query.signals.iter().map(SignalColumns::of);
    let signals: String =
        signals.map(|each| format!(", {}, {}", each.buckets, each.weights)).collect();
    let page_sql = |page: u64| {
        let start = |page: u64| (u128::from(page) << 64) / u128::from(pages);
        let (first, last) = (start(page), start(page + 1) - 1);
        let range = format!("session_hash >= {first} AND session_hash <= {last}");
        format!(
            "SELECT session_hash, id, {group_hash}, {HEADER_COLUMNS}, slice, {},
                is_placeholder, active_ms, context_names, context_values{signals}
             {} AND {}",
            labels::columns(),
            window_rows(&query.filter, Some(&range)),
            rates.condition(&group_hash)
        )
    };
    let slices = Slices::new(query.signals.len());
    let mut reader = Reader { query, rates: &rates, slices, context_ids: FxHashMap::default() };
    let answers = (0..pages).map(|page| client.answer(&page_sql(page)));
    read_ahead(answers, |page| reader.read_page(&page, visit))
}

struct Reader<'a> {
    query: &'a WindowQuery,
    rates: &'a Rates,
    slices: Slices,
    /// By a hash of their bytes. A context has no id if the filter rejects it.
    context_ids: FxHashMap<u128, Option<u32>>,
}

/// One slice of a page.
struct Row<'p> {
    /// The hash of its session and its id, which tell its summary from any other.
    identity: (u64, u64),
    position: u8,
    bytes: &'p [u8],
}

/// The rows of a page, with those of each summary together and in order. The server would take
/// longer to sort them than to read them.
fn sorted_rows(mut page: &[u8], signal_count: usize) -> Result<Vec<Row<'_>>> {
    let mut rows = Vec::new();
    while !page.is_empty() {
        let start = page;
        let identity = Decode::decode(&mut &*start)?;
        let (_, position): (Header, u8) = Decode::decode(&mut page)?;
        labels::skip(&mut page)?;
        <(u8, u64)>::decode(&mut page)?;
        labels::skip_map(&mut page)?;
        for _ in 0..signal_count {
            take_numbers::<2>(&mut page)?;
            take_numbers::<4>(&mut page)?;
        }
        rows.push(Row { identity, position, bytes: &start[..start.len() - page.len()] });
    }
    rows.sort_unstable_by_key(|row| (row.identity, row.position));
    Ok(rows)
}

/// Those of a [`Header`], after its session's hash, its id and its group.
pub const HEADER_COLUMNS: &str = "seq, has_cohort, cohort, time_ms, duration_ms, has_age, age_ms, \
    sample_interval_ms, sample_rate, clock_step_micros, is_sessionless, is_unclean, \
    has_errors, errors, dropped_hidden, dropped_gaps, dropped_gap_ms, dropped_summaries";

/// The columns that describe a whole window, up to its labels.
pub struct Header {
    session: u64,
    group: u64,
    seq: i64,
    cohort: Option<u8>,
    time_ms: i64,
    duration_ms: u64,
    age_ms: Option<u64>,
    pub sample_interval_ms: u32,
    sample_rate: f64,
    clock_step_micros: u32,
    is_sessionless: bool,
    is_unclean: bool,
    errors: Option<u32>,
    dropped: Dropped,
}

impl Decode for Header {
    fn decode(row: &mut &[u8]) -> Result<Self> {
        let (session, _id, group): (_, u64, _) = Decode::decode(row)?;
        Ok(Self {
            session,
            group,
            seq: Decode::decode(row)?,
            cohort: Decode::decode(row)?,
            time_ms: Decode::decode(row)?,
            duration_ms: Decode::decode(row)?,
            age_ms: Decode::decode(row)?,
            sample_interval_ms: Decode::decode(row)?,
            sample_rate: Decode::decode(row)?,
            clock_step_micros: Decode::decode(row)?,
            is_sessionless: u8::decode(row)? > 0,
            is_unclean: u8::decode(row)? > 0,
            errors: Decode::decode(row)?,
            dropped: Dropped {
                hidden: Decode::decode(row)?,
                gap: Decode::decode(row)?,
                gap_ms: Decode::decode(row)?,
                summaries: Decode::decode(row)?,
            },
        })
    }
}

impl Reader<'_> {
    fn read_page(&mut self, page: &[u8], visit: &mut dyn FnMut(&Window)) -> Result<()> {
        let (mut pairs, mut values, mut spare) = (Vec::new(), Vec::new(), Vec::new());
        let rows = sorted_rows(page, self.query.signals.len())?;
        for rows in rows.chunk_by(|a, b| a.identity == b.identity) {
            let mut row = rows[0].bytes;
            let (header, _): (Header, u8) = Decode::decode(&mut row)?;
            let one_in = if header.is_sessionless { 1 } else { self.rates.of(header.group) };
            if !is_sampled(header.session, one_in) {
                continue;
            }
            labels::take(&mut row, &mut pairs)?;
            let find = |name| pairs.iter().find(|(own, _)| own == name).map_or("", |pair| pair.1);
            values.clear();
            values.extend(self.query.labels.iter().map(find));
            self.slices.clear();
            self.take_slice(&mut row, &header, &mut spare)?;
            for further in &rows[1..] {
                row = further.bytes;
                <(Header, u8)>::decode(&mut row)?;
                labels::skip(&mut row)?;
                self.take_slice(&mut row, &header, &mut spare)?;
            }
            visit(&header.window(&values, one_in, &self.slices));
        }
        Ok(())
    }

    fn take_slice<'p>(
        &mut self,
        row: &mut &'p [u8],
        header: &Header,
        pairs: &mut Vec<(&'p str, &'p str)>,
    ) -> Result<()> {
        let (is_placeholder, active_ms): (u8, u64) = Decode::decode(row)?;
        let context_id = self.take_context(row, pairs)?.filter(|_| is_placeholder == 0);
        if let Some(context_id) = context_id {
            self.slices.push_slice(context_id, active_ms);
        }
        for signal in &self.query.signals {
            let (buckets, weights) = (take_numbers::<2>(row)?, take_numbers::<4>(row)?);
            ensure!(buckets.len() == weights.len(), "a histogram is damaged");
            let each_weighs = signal.sample_weight(header.sample_interval_ms).max(1) as u32;
            let counts = weights.iter().map(|weight| u32::from_le_bytes(*weight) / each_weighs);
            let all = buckets.iter().map(|at| u16::from_le_bytes(*at)).zip(counts.map(u64::from));
            if context_id.is_some() {
                self.slices.push_signal(|buckets| buckets.extend(all));
            }
        }
        Ok(())
    }

    fn take_context<'p>(
        &mut self,
        row: &mut &'p [u8],
        pairs: &mut Vec<(&'p str, &'p str)>,
    ) -> Result<Option<u32>> {
        let whole = *row;
        pairs.clear();
        labels::take_map(row, pairs)?;
        Ok(match self.context_ids.entry(xxh3_128(&whole[..whole.len() - row.len()])) {
            Entry::Occupied(known) => *known.get(),
            Entry::Vacant(unknown) => {
                let context: Labels =
                    pairs.iter().map(|&(name, value)| (name.into(), value.into())).collect();
                let is_kept = accepts_context(&self.query.filter, &context);
                *unknown.insert(is_kept.then(|| self.slices.add_context(context)))
            }
        })
    }
}

impl Header {
    /// Without its session, labels, evidence and slices.
    pub fn record(&self) -> Record {
        Record {
            seq: self.seq,
            cohort: self.cohort,
            time_ms: self.time_ms,
            duration_ms: self.duration_ms,
            age_ms: self.age_ms,
            sample_interval_ms: self.sample_interval_ms,
            sample_rate: self.sample_rate,
            clock_step_micros: self.clock_step_micros,
            is_sessionless: self.is_sessionless,
            is_unclean: self.is_unclean,
            errors: self.errors,
            dropped: self.dropped,
            ..Record::default()
        }
    }

    fn window<'a>(&self, labels: &'a [&'a str], one_in: u64, slices: &'a Slices) -> Window<'a> {
        Window {
            session: self.session,
            seq: self.seq,
            cohort: self.cohort,
            time_ms: self.time_ms,
            duration_ms: self.duration_ms,
            age_ms: self.age_ms,
            labels,
            sample_interval_ms: self.sample_interval_ms,
            sample_rate: self.sample_rate,
            clock_step_micros: self.clock_step_micros,
            is_sessionless: self.is_sessionless,
            is_unclean: self.is_unclean,
            errors: self.errors,
            dropped: self.dropped,
            one_in,
            slices,
        }
    }
}
