//! A store's answers, worked out from their definitions with no thought for speed.

use loopscope::model::histogram::{Histogram, bucket_of, top_ms};
use loopscope::model::query::{Dimension, Filter, Query};
use loopscope::model::record::{Record, RecordSlice, is_sampled, session_hash};
use loopscope::model::signal::Signal;
use loopscope::model::time;
use loopscope::store::{Attachment, Group, LagTimes, SessionGroup, SessionScalar};
use std::collections::{BTreeMap, BTreeSet};

type Row<'a> = (&'a Record, &'a RecordSlice);

fn value((record, slice): Row, dimension: &Dimension) -> String {
    match dimension.0.as_str() {
        "session" if !record.is_sessionless => record.session.clone(),
        "day" => time::day(record.time_ms),
        "hour" => time::hour(record.time_ms),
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

fn divided<'a>(records: &'a [Record], query: &Query) -> BTreeMap<Vec<String>, Vec<Row<'a>>> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    let rows =
        records.iter().flat_map(|record| record.slices.iter().map(move |slice| (record, slice)));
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
        if record.is_sessionless { 0 } else { (session_hash(&record.session) % 32) as u8 }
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
    let sessions = sessions_with(&|row| {
        !samples(*row, query.signal).is_empty() || row.0.is_unclean && is_whole
    });
    let firsts = rows.iter().filter(|(record, slice)| {
        is_whole && !record.is_unclean && std::ptr::eq(*slice, &record.slices[0])
    });
    let errors: Vec<_> = firsts.filter_map(|(record, _)| Some((*record, record.errors?))).collect();
    let by_context = all.iter().filter(|_| query.with_contexts);
    Group {
        key,
        samples: all.len() as u64,
        by_session_group: histograms(
            all.iter().map(|((record, _), at)| (number(record), *at, weight(record))),
        ),
        by_context: histograms(
            by_context.map(|((record, slice), at)| (slice.context.clone(), *at, weight(record))),
        ),
        clock_steps: all
            .iter()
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
        unclean_sessions: (&sessions & unclean).len() as u64,
        error_windows: histograms(
            errors.iter().map(|(record, errors)| (number(record), bucket_of(*errors), 1)),
        ),
        errors: errors.iter().map(|(_, errors)| u64::from(*errors)).sum(),
        error_time_ms: errors.iter().map(|(record, _)| record.duration_ms).sum(),
        has_sessionless: all.iter().any(|((record, _), _)| record.is_sessionless),
        has_synthetic: all
            .iter()
            .any(|(row, _)| value(*row, &Dimension::named("tags.synthetic")) == "true"),
    }
}

pub fn groups(records: &[Record], query: &Query) -> Vec<Group> {
    let first_day = query.filter.since_ms.map_or(i32::MIN, |since| time::day_number(since) - 1);
    let unclean = records
        .iter()
        .filter(|record| record.is_unclean && record.day() >= first_day)
        .map(|record| &record.session)
        .collect();
    let groups =
        divided(records, query).into_iter().map(|(key, rows)| group(key, &rows, query, &unclean));
    groups.filter(|group| group.samples > 0 || group.sessions > 0).collect()
}

pub fn sessions(records: &[Record], query: &Query, one_in: u64) -> Vec<SessionGroup> {
    let groups = divided(records, query).into_iter().map(|(key, rows)| {
        let mut sessions = BTreeMap::new();
        for row in rows.into_iter().filter(|(record, _)| !record.is_sessionless) {
            let session = session_hash(&row.0.session);
            for bucket in
                samples(row, query.signal).into_iter().filter(|_| is_sampled(session, one_in))
            {
                let scalar = sessions.entry(session).or_insert(SessionScalar {
                    session,
                    samples: 0,
                    bucket_sum: 0,
                });
                scalar.samples += 1;
                scalar.bucket_sum += u64::from(bucket);
            }
        }
        SessionGroup { key, sessions: sessions.into_values().collect() }
    });
    groups.filter(|group| !group.sessions.is_empty()).collect()
}

pub fn attachments(records: &[Record], filter: &Filter, plugin: &str) -> Vec<Attachment> {
    let mut filter = filter.clone();
    filter.conditions.retain(|condition| !condition.dimension.is_context());
    let attachment = |record: &Record| {
        let evidence: serde_json::Value = serde_json::from_str(record.evidence.as_ref()?).unwrap();
        let Record { session, seq, time_ms, duration_ms, labels, sample_rate, .. } = record.clone();
        let json = evidence.get(plugin)?.to_string();
        Some(Attachment {
            session,
            seq,
            time_ms,
            duration_ms,
            labels: labels.into(),
            sample_rate,
            json,
            ..Attachment::default()
        })
    };
    let kept = records.iter().filter(|record| is_kept((record, &RecordSlice::default()), &filter));
    let mut found: Vec<_> = kept.filter_map(attachment).collect();
    found.sort_by_key(|item| (item.session.clone(), item.seq));
    found
}
