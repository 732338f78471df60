//! A store's answers, worked out from their definitions with no thought for speed.

use loopscope::model::attachment::Attachment;
use loopscope::model::dimensions::{age_band, family};
use loopscope::model::group::{Group, LagTimes, Losses};
use loopscope::model::histogram::{Histogram, bucket_of, top_ms};
use loopscope::model::query::{Detail, Dimension, Filter, Query};
use loopscope::model::record::{Record, RecordSlice, is_sampled, session_hash};
use loopscope::model::signal::Signal;
use loopscope::model::time;
use loopscope::model::window::WindowQuery;
use loopscope_summary::{Dropped, Labels};
use std::collections::{BTreeMap, BTreeSet};

type Row<'a> = (&'a Record, &'a RecordSlice);

fn value((record, slice): Row, dimension: &Dimension) -> String {
    match dimension.0.as_str() {
        "session" if !record.is_sessionless => record.session.clone(),
        "day" => time::day(record.time_ms),
        "hour" => time::hour(record.time_ms),
        "age" => age_band(record.age_ms).into(),
        "family" => family(&record.labels),
        name => record.labels.get(name).or(slice.context.get(name)).cloned().unwrap_or_default(),
    }
}

fn is_kept(row: Row, filter: &Filter) -> bool {
    (filter.since_ms.unwrap_or(i64::MIN)..filter.until_ms.unwrap_or(i64::MAX))
        .contains(&row.0.time_ms)
        && filter
            .conditions
            .iter()
            .all(|condition| condition.accepts(&value(row, &condition.dimension)))
}

static NO_SLICE: RecordSlice =
    RecordSlice { context: Labels::new(), active_ms: 0, signals: Vec::new() };

/// A summary without slices counts as one with an empty slice.
fn rows_of(record: &Record) -> impl Iterator<Item = Row<'_>> {
    let stand_in = record.slices.is_empty().then_some(&NO_SLICE);
    record.slices.iter().chain(stand_in).map(move |slice| (record, slice))
}

fn divided<'a>(records: &'a [Record], query: &Query) -> BTreeMap<Vec<String>, Vec<Row<'a>>> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    let rows = records.iter().flat_map(rows_of);
    for row in rows.filter(|row| is_kept(*row, &query.filter)) {
        groups
            .entry(query.by.iter().map(|dimension| value(row, dimension)).collect())
            .or_default()
            .push(row);
    }
    groups
}

/// The bucket of each sample.
fn samples((_, slice): Row, signal: Signal) -> Vec<u16> {
    let buckets =
        slice.signals.iter().filter(|own| own.0 == signal).flat_map(|own| own.1.buckets());
    buckets.flat_map(|(bucket, count)| vec![bucket; count as usize]).collect()
}

fn histograms<K: Ord>(samples: impl Iterator<Item = (K, u16, u64)>) -> Vec<(K, Histogram)> {
    let mut all = BTreeMap::<K, Vec<_>>::new();
    samples.for_each(|(key, bucket, weight)| all.entry(key).or_default().push((bucket, weight)));
    all.into_iter().map(|(key, buckets)| (key, buckets.into_iter().collect())).collect()
}

fn group(key: Vec<String>, rows: &[Row], query: &Query, unclean: &BTreeSet<&String>) -> Group {
    let all: Vec<_> = rows
        .iter()
        .flat_map(|row| samples(*row, query.signal).into_iter().map(|at| (*row, at)))
        .collect();
    let weight = |record: &Record| {
        if query.signal == Signal::Lag { record.sample_interval_ms.into() } else { 1 }
    };
    let number = |record: &Record| {
        let of_session = (session_hash(&record.session) % 32) as u8;
        let is_apart = query.detail >= Detail::Cohorts && !record.is_sessionless;
        if is_apart { record.cohort.unwrap_or(of_session) } else { 0 }
    };
    let lag_over = |row: &Row, ms| {
        let over = samples(*row, Signal::Lag).into_iter().filter(|bucket| top_ms(*bucket) > ms);
        over.count() as u64 * u64::from(row.0.sample_interval_ms)
    };
    let sessions_with = |holds: &dyn Fn(&Row) -> bool| -> BTreeSet<_> {
        rows.iter()
            .filter(|row| !row.0.is_sessionless && holds(row))
            .map(|row| &row.0.session)
            .collect()
    };
    let is_whole = query.is_by_whole_windows();
    let died_here = |row: &Row| row.0.is_unclean && (is_whole || !row.1.context.is_empty());
    let sessions = sessions_with(&|row| !samples(*row, query.signal).is_empty() || died_here(row));
    let is_first = |(record, slice): &&Row| std::ptr::eq(*slice, rows_of(record).next().unwrap().1);
    let windows: Vec<_> =
        rows.iter().filter(is_first).filter(|_| is_whole).map(|row| row.0).collect();
    let clean = windows.iter().filter(|record| !record.is_unclean);
    let errors: Vec<_> = clean.filter_map(|record| Some((*record, record.errors?))).collect();
    let lost = |read: fn(&Dropped) -> f64| {
        windows.iter().map(|record| read(&record.dropped).round() as u64).sum()
    };
    let from = |least: Detail| all.iter().filter(move |_| query.detail >= least);
    Group {
        key,
        samples: all.len() as u64,
        by_session_group: histograms(
            from(Detail::Histogram).map(|((record, _), at)| (number(record), *at, weight(record))),
        ),
        by_context: histograms(
            from(Detail::Contexts)
                .map(|((record, slice), at)| (slice.context.clone(), *at, weight(record))),
        ),
        clock_steps: from(Detail::Histogram)
            .map(|((record, _), _)| (bucket_of(record.clock_step_micros), 1))
            .collect(),
        lag: LagTimes {
            observed_ms: rows.iter().map(|row| lag_over(row, 0.0)).sum(),
            busy_ms: rows.iter().map(|row| lag_over(row, 50.0)).sum(),
            hang_ms: rows.iter().map(|row| lag_over(row, 250.0)).sum(),
            represented_ms: rows
                .iter()
                .map(|row| (lag_over(row, 0.0) as f64 / row.0.sample_rate).round() as u64)
                .sum(),
        },
        sessions: sessions.len() as u64,
        sessions_with_hang: (&sessions & &sessions_with(&|row| lag_over(row, 250.0) > 0)).len()
            as u64,
        all_sessions: sessions_with(&|_| true).len() as u64,
        unclean_sessions: sessions_with(&|row| unclean.contains(&row.0.session) || died_here(row))
            .len() as u64,
        unclean_exits: sessions_with(&|row| row.0.is_unclean).len() as u64,
        sessions_with_gap: sessions_with(&|row| is_whole && row.0.dropped.gap > 0).len() as u64,
        losses: Losses {
            gap: lost(|dropped| dropped.gap.into()),
            gap_ms: lost(|dropped| dropped.gap_ms),
            hidden: lost(|dropped| dropped.hidden.into()),
            summaries: lost(|dropped| dropped.summaries.into()),
        },
        errors: errors.iter().map(|(_, errors)| u64::from(*errors)).sum(),
        error_time_ms: errors.iter().map(|(record, _)| record.duration_ms).sum(),
        has_sessionless: all.iter().any(|((record, _), _)| record.is_sessionless),
        has_cohortless: all.iter().any(|((record, _), _)| record.cohort.is_none()),
        has_synthetic: rows
            .iter()
            .filter(|row| row.0.is_unclean || !samples(**row, query.signal).is_empty())
            .any(|row| value(*row, &Dimension::named("tags.synthetic")) == "true"),
    }
}

pub fn groups(records: &[Record], query: &Query) -> Vec<Group> {
    let first_day = query.filter.since_ms.map_or(i32::MIN, |since| time::day_number(since) - 1);
    let unclean = records
        .iter()
        .filter(|record| record.is_unclean && record.day() >= first_day)
        .filter(|record| {
            query.is_by_whole_windows() || rows_of(record).next().unwrap().1.context.is_empty()
        })
        .map(|record| &record.session)
        .collect();
    let groups =
        divided(records, query).into_iter().map(|(key, rows)| group(key, &rows, query, &unclean));
    let wanted = groups.filter(|group| query.only.iter().all(|keys| keys.contains(&group.key)));
    wanted.filter(|group| group.samples > 0 || group.unclean_exits > 0).collect()
}

fn is_window_kept(record: &Record, filter: &Filter) -> bool {
    let mut filter = filter.clone();
    filter.conditions.retain(|condition| !condition.dimension.is_context());
    is_kept((record, &NO_SLICE), &filter)
}

fn labels_with_family(record: &Record) -> Labels {
    let mut labels = record.labels.clone();
    labels.insert("family".into(), family(&record.labels));
    labels.retain(|_, value| !value.is_empty());
    labels
}

pub fn attachments(records: &[Record], filter: &Filter, plugin: &str) -> Vec<Attachment> {
    let attachment = |record: &Record| {
        let evidence: serde_json::Value = serde_json::from_str(record.evidence.as_ref()?).unwrap();
        Some(Attachment {
            session: record.session.clone(),
            seq: record.seq,
            cohort: record.cohort,
            time_ms: record.time_ms,
            duration_ms: record.duration_ms,
            age_ms: record.age_ms,
            labels: labels_with_family(record).into(),
            sample_rate: record.sample_rate,
            one_in: 1,
            json: evidence.get(plugin)?.to_string(),
        })
    };
    let kept = records.iter().filter(|record| is_window_kept(record, filter));
    let mut found: Vec<_> = kept.filter_map(attachment).collect();
    found.sort_by_key(|item| (item.session.clone(), item.seq));
    found
}

/// Each window as a record, whose `session` is its hash, with its sampling rate.
pub fn windows(records: &[Record], query: &WindowQuery) -> Vec<(Record, u64)> {
    let kept: Vec<_> = records.iter().filter(|each| is_window_kept(each, &query.filter)).collect();
    let key = |record: &Record| -> Vec<_> {
        let by = query.sampling.iter().flat_map(|sampling| &sampling.by);
        by.map(|dimension| value((record, &NO_SLICE), dimension)).collect()
    };
    let mut sessions = BTreeMap::<_, BTreeSet<_>>::new();
    for record in kept.iter().filter(|record| !record.is_sessionless) {
        sessions.entry(key(record)).or_default().insert(&record.session);
    }
    let window = |record: &Record| {
        let one_in = match query.sampling.as_ref().filter(|_| !record.is_sessionless) {
            Some(sampling) => sampling.one_in(sessions[&key(record)].len() as u64),
            None => 1,
        };
        let wanted = |slice: &RecordSlice| {
            let own = |signal| slice.signals.iter().find(|(own, _)| own == signal).cloned();
            RecordSlice { signals: query.signals.iter().filter_map(own).collect(), ..slice.clone() }
        };
        let slices = record.slices.iter().filter(|slice| is_kept((record, slice), &query.filter));
        let hash = session_hash(&record.session);
        let mut labels = labels_with_family(record);
        labels.retain(|name, _| query.labels.contains(name));
        let window = Record {
            session: hash.to_string(),
            labels,
            evidence: None,
            slices: slices.map(wanted).collect(),
            ..record.clone()
        };
        is_sampled(hash, one_in).then_some((window, one_in))
    };
    let mut found: Vec<_> = kept.iter().copied().filter_map(window).collect();
    found.sort_by_key(|(record, _)| (record.session.clone(), record.seq));
    found
}

pub fn newest_sessions(records: &[Record], filter: &Filter, most: usize) -> Vec<String> {
    let mut latest = BTreeMap::new();
    for (record, _) in records.iter().flat_map(rows_of).filter(|row| is_kept(*row, filter)) {
        if !record.is_sessionless {
            let time_ms = latest.entry(record.session.clone()).or_insert(i64::MIN);
            *time_ms = record.time_ms.max(*time_ms);
        }
    }
    let mut sessions: Vec<_> = latest.keys().cloned().collect();
    sessions.sort_by_key(|session| std::cmp::Reverse(latest[session]));
    sessions.into_iter().take(most).collect()
}

pub fn records_of(records: &[Record], sessions: &[String]) -> Vec<Record> {
    let read_back = |record: &Record| {
        let mut record = Record { labels: labels_with_family(record), ..record.clone() };
        let plugins: Option<BTreeMap<String, serde_json::Value>> =
            record.evidence.and_then(|json| serde_json::from_str(&json).ok());
        record.evidence = plugins.map(|plugins| serde_json::to_string(&plugins).unwrap());
        record.slices.iter_mut().for_each(|slice| slice.signals.sort_by_key(|each| each.0));
        record
    };
    let wanted = records.iter().filter(|record| sessions.contains(&record.session));
    let mut found: Vec<_> = wanted.map(read_back).collect();
    found.sort_by_key(|record| (record.session.clone(), record.seq));
    found
}
