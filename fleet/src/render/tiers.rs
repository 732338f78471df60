//! The table of tiers, for the terminal.

use super::table::plain_table;
use crate::answers::tiers::{Evidence, Table, Tier};
use crate::model::text::{count, figure, label, percent};
use crate::stats::significance::{LEAST_GROUPS, LEAST_SESSIONS};

/// The whole text.
pub fn text(table: &Table) -> String {
    if table.evidence.is_empty() {
        return "There is too little data: no lag samples with a model or a chipset match.\n"
            .into();
    }
    let name = |tier: Option<Tier>, or: &str| {
        tier.map_or(or.into(), |tier| format!("{tier:?}").to_lowercase())
    };
    let cells = |row: &Evidence| {
        let interval = row
            .interval
            .map(|[low, high]| format!("{}–{}", figure(low), figure(high)))
            .unwrap_or_default();
        let notes = [
            row.decided_by.as_ref().map(|figure| format!("by {figure}")),
            row.from_family.as_ref().map(|family| format!("from {}", label(family))),
            row.impostors_left_out.then(|| "impostors left out".into()),
        ];
        let [tier, reported] = [name(row.tier, "too little data"), name(row.reported, "-")];
        vec![
            row.dimension.into(),
            label(&row.name),
            tier,
            count(row.sessions),
            figure(row.p90),
            interval,
            percent(row.busy_share),
            figure(row.hang_rate),
            reported,
            notes.into_iter().flatten().collect::<Vec<_>>().join(", "),
        ]
    };
    let header = [
        "",
        "name",
        "tier",
        "sessions",
        "p90 lag (ms)",
        "95% interval",
        "busy",
        "hangs (s/h)",
        "devices say",
        "",
    ]
    .map(String::from);
    let synthetic = if table.synthetic { "This includes synthetic data.\n" } else { "" };
    let rows = plain_table(header.into(), table.evidence.iter().map(cells), 3..8);
    format!(
        "{rows}\n\nA tier needs {LEAST_SESSIONS} sessions from {LEAST_GROUPS} sets, in the model \
         or its family, and is never better than what most devices say.\n{synthetic}"
    )
}
