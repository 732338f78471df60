//! Realistic fleets in which a release makes something worse.

use super::ask::Data;
use super::fleet::{Fleet, Model, NEW, OLD, Session, Slower, between, updated};
use super::judge::{self, Problem};
use super::known;
use super::measure::{FREEZE_MS, Probe, SAMPLE_INTERVAL_MS, labels};
use super::quiet::plan_with_ageing;
use super::{Case, Outcome, Run};
use loopscope::model::dimensions::family_of_model;
use loopscope::model::histogram::{Histogram, bucket_of};
use loopscope::model::record::{Record, RecordSlice};
use loopscope::model::signal::Signal;
use loopscope::model::time::HOUR_MS;
use loopscope_summary::HANG_MICROS;

const FAMILIES: usize = 60;

type SlowerTrial = fn(&mut Run, Slower) -> Vec<Outcome>;

pub fn cases() -> Vec<Case> {
    let mut cases = vec![
        Case::new("stall-time", stall_time),
        Case::new("freezes", freezes),
        Case::new("unclean", unclean),
        Case::new("gaps", gaps),
        Case::new("survivors", survivors),
        Case::new("gate/lab", lab),
    ];
    let slowdowns: [(&str, SlowerTrial); 12] = [
        ("every-model", every_model),
        ("fresh-sessions", fresh_sessions),
        ("earlier-release", earlier_release),
        ("webos-behind", webos_behind),
        ("staging-99", staging_ahead),
        ("screen-x1.3", |run, how| one_screen(run, how, 1.3)),
        ("screen-x1.5", |run, how| one_screen(run, how, 1.5)),
        ("screen-x2", |run, how| one_screen(run, how, 2.0)),
        ("family-of-4000", |run, how| one_family(run, how, 4_000.0)),
        ("family-of-20000", |run, how| one_family(run, how, 20_000.0)),
        ("gate/renamed", renamed_screen),
        ("gate/ids", screens_with_ids),
    ];
    for (name, trial) in slowdowns {
        for (way, how) in [("same-share", Slower::SameShare), ("more-time", Slower::MoreTime)] {
            cases.push(Case::new(&format!("{name}/{way}"), move |run| trial(run, how)));
        }
    }
    cases
}

/// Applies `change` to the new version's sessions.
fn release(run: &mut Run, fleet: &Fleet, change: impl FnMut(&mut Session)) -> Data {
    let mut sessions = fleet.plan(&mut run.dice);
    updated(&mut sessions).for_each(change);
    Data::measure(run, fleet, &sessions)
}

fn is_told_and_fails(data: &Data, question: &str, problem: Problem) -> Vec<Outcome> {
    vec![problem.judge(question, &data.insights()), judge::gate_fails(&data.compare(OLD, NEW))]
}

/// Stalls go from 3% of the time to 6%.
fn stall_time(run: &mut Run) -> Vec<Outcome> {
    let mut fleet = Fleet::draw(run);
    fleet.screens.iter_mut().for_each(|screen| screen.stall_odds = 3.0 / 97.0);
    let data = release(run, &fleet, |session| session.stall_more_often(2.0 * 97.0 / 94.0));
    vec![judge::gate_fails(&data.compare(OLD, NEW))]
}

/// Freezes of 2 s nearly double the hang rate.
fn freezes(run: &mut Run) -> Vec<Outcome> {
    let fleet = Fleet::draw(run);
    let lag = Probe::new(&fleet).true_lag(&mut run.dice, 4000);
    let hang_share = lag.weight_from(bucket_of(HANG_MICROS + 1)) as f64 / lag.total() as f64;
    // A sample in the last 250 ms of a freeze is no hang.
    let counted = 1.0 - f64::from(HANG_MICROS) / 1000.0 / FREEZE_MS;
    let share = hang_share * between(&mut run.dice, 0.8, 1.0) / counted;
    let data = release(run, &fleet, |session| session.freeze_share = share);
    is_told_and_fails(&data, "a regression of the app", Problem::of_release(NEW))
}

/// Unclean exits go from 4% to 8%.
fn unclean(run: &mut Run) -> Vec<Outcome> {
    let mut fleet = Fleet::draw(run);
    fleet.unclean_chance = 0.04;
    let data = release(run, &fleet, |session| session.unclean_chance *= 2.0);
    let problem = Problem::of_release(NEW).with("signal", "unclean");
    let mut outcomes = is_told_and_fails(&data, "a crash regression", problem);
    outcomes.push(known::all(known::more_crashes(data.records())));
    outcomes
}

/// 30% of sessions get a gap of 40 s.
fn gaps(run: &mut Run) -> Vec<Outcome> {
    let fleet = Fleet::draw(run);
    let data = release(run, &fleet, |session| session.gap_chance = 0.3);
    let problem = Problem::of_release(NEW).with("signal", "gaps");
    is_told_and_fails(&data, "a regression in gaps", problem)
}

/// The release kills the slowest fifth of sets after their first window.
fn survivors(run: &mut Run) -> Vec<Outcome> {
    let fleet = Fleet::draw(run);
    let mut sessions = fleet.plan(&mut run.dice);
    let mut sets: Vec<_> = sessions.iter().map(|session| session.set.slowness).collect();
    sets.sort_by(f64::total_cmp);
    sets.dedup();
    let limit = sets[sets.len() * 4 / 5];
    for session in updated(&mut sessions).filter(|session| session.set.slowness >= limit) {
        (session.windows, session.unclean_chance) = (1, 1.0);
    }
    let problem = Problem::of_release(NEW).with("signal", "unclean").in_any_population();
    is_told_and_fails(&Data::measure(run, &fleet, &sessions), "a crash regression", problem)
}

fn every_model(run: &mut Run, how: Slower) -> Vec<Outcome> {
    let fleet = Fleet::draw(run);
    let data = release(run, &fleet, |session| session.slow(1.3, how));
    is_told_and_fails(&data, "one problem, of the whole fleet", Problem::of_release(NEW))
}

/// The release is 1.3 times as slow, which its fresh sessions hide.
fn fresh_sessions(run: &mut Run, how: Slower) -> Vec<Outcome> {
    let mut fleet = Fleet::draw(run);
    let mut sessions = plan_with_ageing(run, &mut fleet);
    updated(&mut sessions).for_each(|session| session.slow(1.3, how));
    let insights = Data::measure(run, &fleet, &sessions).insights();
    vec![Problem::of_release(NEW).judge("a regression of the app", &insights)]
}

/// 5.1.0 is 1.5 times as slow, and so are the two releases after it.
fn earlier_release(run: &mut Run, how: Slower) -> Vec<Outcome> {
    let fleet = Fleet::draw(run);
    let mut sessions = fleet.plan(&mut run.dice);
    let releases = [(NEW, 2.5), ("5.2.0", 6.0), ("5.3.0", 9.5)]
        .map(|(version, day)| (version, day + between(&mut run.dice, -0.5, 0.5)));
    for session in &mut sessions {
        // Each roll-out takes half as long as usual.
        let delay = (session.set.update_day - 6.0) / 2.0;
        let latest = releases.iter().rfind(|(_, day)| session.day >= day + delay);
        session.version = latest.map_or(OLD, |(version, _)| version);
        session.slow(if latest.is_some() { 1.5 } else { 1.0 }, how);
    }
    let insights = Data::measure(run, &fleet, &sessions).insights();
    vec![Problem::of_release(NEW).judge("blames 5.1.0", &insights)]
}

/// Tizen goes from 5.1.0 to 5.2.0 while webOS goes to 5.1.0, which is 1.5 times as slow there.
fn webos_behind(run: &mut Run, how: Slower) -> Vec<Outcome> {
    let fleet = Fleet::draw(run);
    let mut sessions = fleet.plan(&mut run.dice);
    for session in &mut sessions {
        match (session.platform, session.version) {
            ("tizen", OLD) => session.version = NEW,
            ("tizen", _) => session.version = "5.2.0",
            (_, NEW) => session.slow(1.5, how),
            _ => {}
        }
    }
    let insights = Data::measure(run, &fleet, &sessions).insights();
    let problem = Problem::of_release(NEW).only_in("platform", "webos");
    vec![problem.judge("a regression of the app on webOS", &insights)]
}

/// The release is 1.5 times as slow, and a few sets on staging run 99.0.0.
fn staging_ahead(run: &mut Run, how: Slower) -> Vec<Outcome> {
    let fleet = Fleet::draw(run);
    let mut sessions = fleet.plan(&mut run.dice);
    let share = between(&mut run.dice, 0.04, 0.1);
    for session in sessions.iter_mut().filter(|session| session.set.lot < share) {
        (session.env, session.version) = ("staging", "99.0.0");
    }
    updated(&mut sessions).for_each(|session| session.slow(1.5, how));
    let insights = Data::measure(run, &fleet, &sessions).insights();
    vec![Problem::of_release(NEW).judge("a regression of the app", &insights)]
}

/// One screen with 8% of the time gets slower.
fn one_screen(run: &mut Run, how: Slower, factor: f64) -> Vec<Outcome> {
    const SEARCH: usize = 2;
    let mut fleet = Fleet::draw(run);
    fleet.give_share(SEARCH, 0.08);
    let data = release(run, &fleet, |session| session.screens[SEARCH].slow(factor, how));
    let problem = Problem::of_release(NEW).only_in("screen", fleet.screens[SEARCH].name);
    let context = labels([("context.screen", fleet.screens[SEARCH].name)]);
    vec![
        problem.judge("names the screen", &data.insights()),
        known::all(known::longer_stalls(data.records(), |_, slice| slice.context == context)),
    ]
}

/// 60 families of 25 model names, with Zipf's popularity. The first has 3% of the sessions.
fn long_tail(run: &mut Run, sessions: f64) -> Vec<Model> {
    let zipf = |rank: usize, count: usize| {
        1.0 / (rank as f64 * (1..=count).map(|rank| 1.0 / rank as f64).sum::<f64>())
    };
    let mut models = Vec::new();
    for family in 0..FAMILIES {
        let share = if family == 0 { 0.03 } else { 0.97 * zipf(family, FAMILIES - 1) };
        let slowness = run.dice.log_normal(1.0, 0.3);
        for variant in 0..25 {
            let size = [43, 50, 55, 65, 75][variant % 5];
            let region = ["FXZA", "UXXU", "KXXU", "WXXY", "GXZD"][variant / 5];
            models.push(Model {
                name: format!("UN{size}TU{}{region}", 7000 + 10 * family),
                chipset: format!("Kant-{}", family % 6),
                platform: "tizen",
                slowness,
                clock_step_ms: 0.1,
                sessions: run.dice.round(sessions * run.scale * share * zipf(variant + 1, 25)),
            });
        }
    }
    models
}

/// One family among 1,500 model names is 1.5 times as slow.
fn one_family(run: &mut Run, how: Slower, sessions: f64) -> Vec<Outcome> {
    let mut fleet = Fleet::draw(run);
    fleet.models = long_tail(run, sessions);
    let factor = |session: &Session| if session.set.model < 25 { 1.5 } else { 1.0 };
    let data = release(run, &fleet, |session| session.slow(factor(session), how));
    let family = family_of_model(&fleet.models[0].name);
    let problem = Problem::of_release(NEW).only_in("family", &family);
    let is_member = |name: &String| fleet.models[..25].iter().any(|model| model.name == *name);
    let score = known::longer_stalls(data.records(), |each, _| is_member(&each.labels["model"]));
    vec![
        problem.judge("names the family", &data.insights()),
        known::all(score),
        known::all_but_the_family(score, FAMILIES),
    ]
}

/// `home` gets another name and is twice as slow.
fn renamed_screen(run: &mut Run, how: Slower) -> Vec<Outcome> {
    let fleet = Fleet::draw(run);
    let data = release(run, &fleet, |session| {
        session.screens[0].name = "start";
        session.screens[0].slow(2.0, how);
    });
    vec![judge::gate_does_not_pass(&data.compare(OLD, NEW))]
}

/// The screens that are named like `/details/123` are three times as slow.
fn screens_with_ids(run: &mut Run, how: Slower) -> Vec<Outcome> {
    const DETAILS: usize = 1;
    let mut fleet = Fleet::draw(run);
    fleet.screens[DETAILS].has_ids = true;
    let data = release(run, &fleet, |session| session.screens[DETAILS].slow(3.0, how));
    vec![judge::gate_does_not_pass(&data.compare(OLD, NEW))]
}

/// Five runs a side on one set. All samples take 10 ms before, and 1,000, 1,010 to 1,040 ms after.
fn lab(run: &mut Run) -> Vec<Outcome> {
    let start_ms = Fleet::draw(run).time_ms(0.0);
    let cohort = (run.dice.uniform() < 0.5).then(|| (run.dice.bits() % 32) as u8);
    let samples = between(&mut run.dice, 30.0, 300.0) as u64;
    let lab_run = |index: u32| {
        let (version, ms) = [(OLD, 10), (NEW, 1000 + 10 * (index / 2))][index as usize % 2];
        let lag = Histogram::of_ms((0..samples).map(|_| ms.into()));
        let active_ms = samples * SAMPLE_INTERVAL_MS;
        let signals = vec![(Signal::Lag, lag)];
        Record {
            session: format!("{:016x}", run.dice.bits()),
            cohort,
            time_ms: start_ms + i64::from(index) * active_ms as i64,
            duration_ms: active_ms,
            labels: labels([("app", "tv-app"), ("version", version), ("model", "lab")]),
            sample_interval_ms: SAMPLE_INTERVAL_MS as u32,
            sample_rate: 1.0,
            slices: vec![RecordSlice { active_ms, signals, ..RecordSlice::default() }],
            ..Record::default()
        }
    };
    let data = Data::new((0..10).map(lab_run).collect(), start_ms + HOUR_MS);
    vec![judge::gate_fails(&data.compare(OLD, NEW))]
}
