//! An export through outages and restarts, on a simulated clock.

use crate::moody_store::{Mood, MoodyStore};
use crate::otlp_receiver::{HANG_UP, Post, receiver};
use crate::support::{Folder, summary};
use clap::Parser;
use loopscope::outputs::export::environment::Endpoint;
use loopscope::outputs::export::plan::{Plan, Request, Temporality};
use loopscope::outputs::export::{
    Export, health::Health, receiver::Receiver, state::StateFile, waiting::Clock,
};
use loopscope::store::Store;
use std::cell::{Cell, RefCell};
use std::sync::Arc;
use std::time::Duration;

/// 2026-03-01. Times in these tests are minutes from then.
pub const MIDNIGHT_MS: i64 = 1_772_323_200_000;
const MINUTE_MS: i64 = 60_000;
const FIRST_HOUR: [&str; 4] = ["--since", "2026-03-01", "--until", "2026-03-01T01:00"];

pub fn plan(flags: &[&str], temporality: Temporality, now_ms: i64) -> Plan {
    #[derive(Parser)]
    struct Flags {
        #[command(flatten)]
        series: loopscope::cli::SeriesArgs,
    }
    Request::from(Flags::parse_from([&["export"], flags].concat()).series)
        .plan(temporality, &Default::default(), now_ms)
        .unwrap()
}

/// Passes time at once, and calls `go_on` with the minute after each pause.
struct Simulated<'a> {
    now_ms: Cell<i64>,
    pauses_ms: RefCell<Vec<u64>>,
    go_on: &'a dyn Fn(i64) -> bool,
}

impl Clock for Simulated<'_> {
    fn now_ms(&self) -> i64 {
        self.now_ms.get()
    }

    fn sleep(&self, duration: Duration) -> bool {
        self.pauses_ms.borrow_mut().extend(Some(duration.as_millis() as u64).filter(|ms| *ms > 0));
        self.now_ms.update(|now| now + duration.as_millis() as i64);
        (self.go_on)((self.now_ms() - MIDNIGHT_MS) / MINUTE_MS)
    }
}

struct Rig {
    folder: Folder,
    store: Arc<MoodyStore>,
    temporality: Temporality,
    seed: u64,
}

struct Run {
    /// Empty after a success.
    error: String,
    posts: Vec<Post>,
    pauses_ms: Vec<u64>,
    health: Health,
}

impl Run {
    /// Each point's start and end in minutes, and its count in samples.
    fn points(&self) -> Vec<[i64; 3]> {
        let minute = |nanos: u64| (nanos as i64 / 1_000_000 - MIDNIGHT_MS) / MINUTE_MS;
        let points = self.posts.iter().flat_map(Post::histograms);
        points
            .map(|it| {
                [minute(it.start_time_unix_nano), minute(it.time_unix_nano), it.count as i64 / 1000]
            })
            .collect()
    }
}

impl Rig {
    /// With a window of one sample at each of `minutes`.
    fn new(minutes: &[i64]) -> Self {
        let folder = Folder::new();
        let rig = Self {
            store: MoodyStore::of(&folder),
            folder,
            temporality: Temporality::Delta,
            seed: 1,
        };
        minutes.iter().for_each(|minute| rig.add(*minute, &["A".into()]));
        rig
    }

    fn add(&self, minute: i64, models: &[String]) {
        let record = |model: &String| {
            let json = summary("s", 0, model, &[5000]).to_string();
            let mut record = loopscope::ingest::read_summary(&json, None).unwrap();
            (record.session, record.time_ms) =
                (format!("{minute} {model}"), MIDNIGHT_MS + minute * MINUTE_MS);
            record
        };
        self.store.insert(&models.iter().map(record).collect::<Vec<_>>()).unwrap();
    }

    fn run(
        &self,
        flags: &[&str],
        script: &[&str],
        minute: i64,
        go_on: &dyn Fn(i64) -> bool,
    ) -> Run {
        let (now_ms, (url, posts), health) =
            (MIDNIGHT_MS + minute * MINUTE_MS, receiver(script), Health::default());
        let clock = Simulated { now_ms: now_ms.into(), pauses_ms: RefCell::default(), go_on };
        let export = Export {
            plan: &plan(flags, self.temporality, now_ms),
            store: &*self.store,
            output: Some(
                &mut Receiver::new(Endpoint::find(Some(&url), &|_| None).unwrap().unwrap())
                    .unwrap(),
            ),
            resource: Default::default(),
            totals: None,
            file: Some(StateFile::lock(&self.folder.path("state.json")).unwrap()),
            health: health.clone(),
            clock: &clock,
            dice: fastrand::Rng::with_seed(self.seed),
        };
        let error = export.run().err().map(|error| format!("{error:#}")).unwrap_or_default();
        Run { error, posts: posts.try_iter().collect(), pauses_ms: clock.pauses_ms.take(), health }
    }

    fn one_off(&self, script: &[&str]) -> Run {
        self.run(&FIRST_HOUR, script, 120, &|_| true)
    }
}

#[test]
fn only_the_specs_statuses_are_retried_with_the_same_bytes_and_growing_jittered_pauses() {
    let [run, other] = [1, 2]
        .map(|seed| Rig { seed, ..Rig::new(&[0]) }.one_off(&["429", "502", "503", "504", HANG_UP]));
    assert_eq!((&*run.error, run.posts.len(), run.health.sent.get()), ("", 6, 5));
    assert!(run.posts.iter().all(|post| post.body == run.posts[0].body));
    assert_eq!(run.pauses_ms.len(), 5);
    assert!(
        run.pauses_ms.iter().zip(0..).all(|(ms, step)| (500 << step..=1000 << step).contains(ms))
    );
    assert_ne!(run.pauses_ms, other.pauses_ms);

    for status in ["400", "408", "500", "413"] {
        let run = Rig::new(&[0, 5]).one_off(&[status]);
        assert_eq!(
            (run.points(), &*run.error),
            (vec![[0, 5, 1], [5, 10, 1]], "the receiver refused 5 of 10 points")
        );
    }
}

#[test]
fn retry_after_is_obeyed_as_seconds_and_as_a_date() {
    let run = Rig::new(&[0]).one_off(&[
        "503\nRetry-After: Sun, 01 Mar 2026 02:01:30 GMT",
        "429\nRetry-After: 120",
        "503\nDate: Mon, 02 Mar 2026 00:00:00 GMT\nRetry-After: Mon, 02 Mar 2026 00:00:45 GMT",
        "429\nRetry-After: 999999999",
        "429\nRetry-After: 0",
    ]);
    assert_eq!(run.pauses_ms[..4], [90_000, 120_000, 45_000, 3_600_000]);
    assert!(run.error.is_empty() && run.pauses_ms[4] >= 8000);
}

#[test]
fn a_partial_success_is_counted_and_never_retried() {
    let in_json = "200\n\n{\"partialSuccess\":{\"rejectedDataPoints\":\"1\"}}";
    let (rejects_two, only_warns) =
        ("200\n\n\x0a\x06\x08\x02\x12\x02no", "200\n\n\x0a\x04\x12\x02hm");
    let run = Rig::new(&[0, 5, 10, 15]).one_off(&[
        rejects_two,
        only_warns,
        in_json,
        "202\n\n{\"partialSuccess\":null}",
    ]);
    assert_eq!((run.posts.len(), &*run.error), (4, "the receiver refused 3 of 20 points"));
}

#[test]
fn a_wrong_key_or_url_or_a_long_outage_ends_a_one_off_and_the_next_run_loses_nothing() {
    let rig = Rig::new(&[0, 5]);
    assert!(
        rig.one_off(&["200", "403"]).error.contains("complete only up to 2026-03-01T00:05:00Z")
    );
    for (script, advice) in [
        (&["401"][..], "check the key"),
        (&["404"], "check that the URL"),
        (&["302\nLocation: /"], "check that the URL"),
        (&["200\nContent-Type: text/html\n\n<p>Sign in"], "a web page"),
        (&["503"; 6], "6 attempts failed"),
    ] {
        let run = rig.one_off(script);
        assert!(run.error.contains(advice) && run.posts.len() == script.len(), "{}", run.error);
    }
    assert_eq!([rig.one_off(&[]).points(), rig.one_off(&[]).points()], [vec![[5, 10, 1]], vec![]]);
}

#[test]
fn requests_stay_under_the_limit_shrink_after_a_413_and_resume_in_mid_interval() {
    let (rig, flags) = (Rig::new(&[]), [&FIRST_HOUR[..], &["--by", "model"]].concat());
    rig.add(0, &(0..900).map(|number| format!("{number:0200}")).collect::<Vec<_>>());
    let first = rig.run(&flags, &["200", "401"], 120, &|_| true);
    let second = rig.run(&flags, &["413"], 120, &|_| true);
    assert!((300_000..450_000).contains(&first.posts[0].body.len()));
    assert_eq!(second.posts[0].body, first.posts[1].body);
    assert!(second.posts[1..].iter().all(|post| post.body.len() <= second.posts[0].body.len() / 2));
    let taken = first.posts[..1].iter().chain(&second.posts[1..]).flat_map(Post::histograms);
    let mut models: Vec<_> = taken.map(|point| format!("{:?}", point.attributes)).collect();
    assert_eq!(models.len(), 900);
    models.dedup();
    assert_eq!(models.len(), 900);
}

#[test]
fn an_interval_waits_to_settle_and_what_comes_later_is_measured_but_not_sent() {
    let rig = Rig::new(&[0, 5]);
    // The second interval ends at minute 10, and so settles at minute 25.
    let run = rig.run(&[], &[], 20, &|minute| {
        match minute {
            24 => rig.add(9, &["in time".into()]),
            26 => rig.add(9, &["late".into(), "also late".into()]),
            _ => {}
        }
        minute < 90
    });
    assert_eq!((run.points(), run.health.late_ms.get()), (vec![[0, 5, 1], [5, 10, 2]], 2000));
}

#[test]
fn outages_of_the_receiver_the_store_and_the_export_itself_skip_and_double_nothing() {
    let minutes: Vec<_> = (0..240).step_by(5).collect();
    let rig = Rig::new(&minutes);
    let first = rig.run(&[], &["503"; 30], 20, &|minute| {
        rig.store.set(if (60..90).contains(&minute) { Mood::Down } else { Mood::Well });
        minute < 100
    });
    assert_eq!(
        (first.health.receiver_failures.get(), first.health.store_failures.get() > 30),
        (30, true)
    );
    assert!(first.pauses_ms.iter().all(|ms| *ms <= 60_000));
    let second = rig.run(&[], &[], 200, &|minute| minute < 300);
    let expected: Vec<_> = minutes.iter().map(|minute| [*minute, minute + 5, 1]).collect();
    assert_eq!([&first.points()[30..], &second.points()].concat(), expected);
}

#[test]
fn after_an_outage_of_the_store_devices_get_time_to_deliver_what_they_kept() {
    let rig = Rig::new(&[]);
    let run = rig.run(&[], &[], 20, &|minute| {
        rig.store.set(if (21..60).contains(&minute) { Mood::Down } else { Mood::Well });
        if minute == 70 {
            rig.add(30, &["kept".into()]);
        }
        minute < 80
    });
    assert_eq!(run.points(), [[30, 35, 1]]);
}

#[test]
fn cumulative_totals_begin_with_a_zero_and_outlast_a_restart() {
    let rig = Rig { temporality: Temporality::Cumulative, ..Rig::new(&[0, 1, 10]) };
    assert_eq!(
        rig.run(&[], &[], 20, &|minute| minute < 27).points(),
        [[0, 0, 0], [0, 5, 2], [0, 10, 2]]
    );
    assert_eq!(rig.run(&[], &[], 31, &|minute| minute < 32).points(), [[0, 15, 3]]);
    let changed = rig.run(&["--by", "model"], &[], 40, &|_| true).error;
    assert!(
        changed.contains("--by \"\", not \"model\"")
            && changed.contains("--since 2026-03-01T00:15:00Z")
    );
    let _held = StateFile::lock(&rig.folder.path("state.json")).unwrap();
    assert!(
        StateFile::lock(&rig.folder.path("state.json"))
            .err()
            .unwrap()
            .to_string()
            .contains("another export")
    );
}

#[test]
fn an_interval_with_too_many_groups_for_the_store_goes_whole_into_the_overflow() {
    let rig = Rig::new(&[0, 1]);
    rig.store.set(Mood::Swamped);
    let run = rig.run(&[&FIRST_HOUR[..], &["--by", "model"]].concat(), &[], 120, &|_| true);
    assert_eq!(run.points(), [[0, 5, 2]]);
    assert_eq!(run.posts[0].histograms()[0].attributes[0].key, "otel.metric.overflow");
}
