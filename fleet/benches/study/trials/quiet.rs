//! Realistic fleets in which neither the release nor a firmware is to blame.

use super::ask::Data;
use super::fleet::{Fleet, MONDAY, NEW, OLD, Session, Slower, between, updated};
use super::judge::{self, Problem};
use super::{Case, Outcome, Run};
use loopscope::model::time;
use serde_json::Value;

pub fn cases() -> Vec<Case> {
    vec![
        Case::new("quiet/heavy-0", |run| release(run, 0.0)),
        Case::new("quiet/heavy-20", |run| release(run, 0.2)),
        Case::new("quiet/two-firmwares-heavy-2", |run| two_firmwares(run, 0.02)),
        Case::new("quiet/two-firmwares-heavy-20", |run| two_firmwares(run, 0.2)),
        Case::new("quiet/staged", staged),
        Case::new("quiet/daily", daily),
        Case::new("quiet/weekend-second", |run| weekend(run, 12)),
        Case::new("quiet/weekend-first", |run| weekend(run, 5)),
        Case::new("quiet/fresh-sessions", fresh_sessions),
        Case::new("bad-day/same-share", |run| bad_day(run, Slower::SameShare)),
        Case::new("bad-day/more-time", |run| bad_day(run, Slower::MoreTime)),
        Case::new("desktops", desktops),
        Case::new("gate/firmwares/same-share", |run| firmwares(run, Slower::SameShare)),
        Case::new("gate/firmwares/more-time", |run| firmwares(run, Slower::MoreTime)),
        Case::new("gate/slow-staging", slow_staging),
    ]
}

fn nothing_changed(data: &Data) -> Vec<Outcome> {
    vec![judge::nothing(&data.insights()), judge::gate_passes(&data.compare(OLD, NEW))]
}

fn release(run: &mut Run, heavy_share: f64) -> Vec<Outcome> {
    let mut fleet = Fleet::draw(run);
    fleet.heavy_share = heavy_share;
    let sessions = fleet.plan(&mut run.dice);
    nothing_changed(&Data::measure(run, &fleet, &sessions))
}

/// Each set stays on one of two firmwares.
fn two_firmwares(run: &mut Run, heavy_share: f64) -> Vec<Outcome> {
    let mut fleet = Fleet::draw(run);
    fleet.heavy_share = heavy_share;
    let mut sessions = fleet.plan(&mut run.dice);
    let share = between(&mut run.dice, 0.35, 0.65);
    for session in sessions.iter_mut().filter(|session| session.set.lot < share) {
        session.firmware = "1400";
    }
    vec![judge::nothing(&Data::measure(run, &fleet, &sessions).insights())]
}

/// Half of the sets get the release, on one day. The others never do.
fn staged(run: &mut Run) -> Vec<Outcome> {
    let fleet = Fleet::draw(run);
    let mut sessions = fleet.plan(&mut run.dice);
    let day = between(&mut run.dice, 1.0, 8.0);
    for session in &mut sessions {
        session.version = if session.set.lot < 0.5 && session.day >= day { NEW } else { OLD };
    }
    nothing_changed(&Data::measure(run, &fleet, &sessions))
}

/// `insights` runs at the end of each day.
fn daily(run: &mut Run) -> Vec<Outcome> {
    let fleet = Fleet::draw(run);
    let sessions = fleet.plan(&mut run.dice);
    let data = Data::measure(run, &fleet, &sessions);
    let of_day = |day: u32| data.insights_at(fleet.time_ms(day.into()));
    vec![judge::nothing(&(1..=fleet.days).flat_map(of_day).collect::<Vec<_>>())]
}

/// Stalls are 25% more frequent at weekends. All sets update on `saturday`, and the question is
/// asked on Sunday night. On the first weekend there is no earlier one to compare with.
fn weekend(run: &mut Run, saturday: u32) -> Vec<Outcome> {
    let mut fleet = Fleet::draw(run);
    (fleet.first_day, fleet.days) = (MONDAY, saturday + 2);
    let mut sessions = fleet.plan(&mut run.dice);
    for session in &mut sessions {
        session.version = if session.day >= saturday.into() { NEW } else { OLD };
        session.stall_more_often(if fleet.is_weekend(session.day) { 1.25 } else { 1.0 });
    }
    let data = Data::measure(run, &fleet, &sessions);
    let insights = data.insights();
    let is_right = insights.iter().all(|insight| insight["cause"] == "confounded");
    vec![
        judge::of_insights("nothing, or cannot be told apart", is_right, &insights),
        judge::gate_does_not_fail(&data.compare(OLD, NEW)),
    ]
}

/// Stalls grow by 5% with each hour since the launch. Most of the old version's pages have been
/// open for hours, and the new version's are all fresh.
pub fn plan_with_ageing(run: &mut Run, fleet: &mut Fleet) -> Vec<Session> {
    fleet.growth_per_hour = 0.05;
    let mut sessions = fleet.plan(&mut run.dice);
    let (fresh_share, most_hours) =
        (between(&mut run.dice, 0.2, 0.4), between(&mut run.dice, 12.0, 24.0));
    for session in &mut sessions {
        if session.version == OLD && run.dice.uniform() > fresh_share {
            session.age_hours = most_hours * run.dice.uniform();
        }
    }
    sessions
}

fn fresh_sessions(run: &mut Run) -> Vec<Outcome> {
    let mut fleet = Fleet::draw(run);
    let sessions = plan_with_ageing(run, &mut fleet);
    vec![judge::nothing(&Data::measure(run, &fleet, &sessions).insights())]
}

/// On one day of the roll-out, on all versions, stalls double and errors go from 2% to 30%.
fn bad_day(run: &mut Run, how: Slower) -> Vec<Outcome> {
    let mut fleet = Fleet::draw(run);
    fleet.error_chance = 0.02;
    let mut sessions = fleet.plan(&mut run.dice);
    let day = between(&mut run.dice, 7.0, 12.0).floor();
    for session in sessions.iter_mut().filter(|session| session.day.floor() == day) {
        session.slow(2.0, how);
        session.error_chance = 0.3;
    }
    let data = Data::measure(run, &fleet, &sessions);
    let incident = Problem::caused_by("unknown").with("date", &time::day(fleet.time_ms(day)));
    vec![
        incident.judge("one incident, with its date", &data.insights()),
        judge::gate_passes(&data.compare(OLD, NEW)),
    ]
}

/// A quarter of the new version's sessions are desktops that report a TV's model.
fn desktops(run: &mut Run) -> Vec<Outcome> {
    let fleet = Fleet::draw(run);
    let mut sessions = fleet.plan(&mut run.dice);
    let slowness = between(&mut run.dice, 0.08, 0.2);
    for session in updated(&mut sessions) {
        if run.dice.uniform() < 0.25 {
            let mut set = fleet.draw_set(&mut run.dice, session.set.model);
            set.slowness = run.dice.log_normal(slowness, 0.2);
            *session = Session {
                day: session.day,
                version: NEW,
                platform: "desktop",
                browser: "Chromium 140",
                ..fleet.draw_session(&mut run.dice, set)
            };
        }
    }
    let insights = Data::measure(run, &fleet, &sessions).insights();
    let is_impostor = |insight: &Value| insight["kind"] == "impostor";
    let is_right = !insights.is_empty() && insights.iter().all(is_impostor);
    vec![judge::of_insights("an impostor, and no change", is_right, &insights)]
}

/// The gate compares two firmwares, whose roll-out overlaps that of a release that is slower.
fn firmwares(run: &mut Run, how: Slower) -> Vec<Outcome> {
    let fleet = Fleet::draw(run);
    let mut sessions = fleet.plan(&mut run.dice);
    updated(&mut sessions).for_each(|session| session.slow(1.3, how));
    let first_day = between(&mut run.dice, 4.0, 7.0);
    for session in &mut sessions {
        if session.day >= first_day + 6.0 * session.set.lot {
            session.firmware = "1400";
        }
    }
    let data = Data::measure(run, &fleet, &sessions);
    vec![judge::gate_passes(&data.compare("firmware=1300", "firmware=1400"))]
}

/// 15% of the candidate's sessions are on a slow staging back end.
fn slow_staging(run: &mut Run) -> Vec<Outcome> {
    let fleet = Fleet::draw(run);
    let mut sessions = fleet.plan(&mut run.dice);
    let factor = between(&mut run.dice, 2.0, 4.0);
    for session in updated(&mut sessions).filter(|_| run.dice.uniform() < 0.15) {
        session.env = "staging";
        session.slow(factor, fleet.slower);
    }
    vec![judge::gate_passes(&Data::measure(run, &fleet, &sessions).compare(OLD, NEW))]
}
