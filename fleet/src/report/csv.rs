//! A report for a spreadsheet.

use super::{PERCENTILES, Report, STATISTICS};
use crate::text::spreadsheet_cell;
use anyhow::Result;

/// One line for each group. What cannot be known is an empty cell.
pub fn render(report: &Report) -> Result<String> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    let bounds = PERCENTILES.iter().flat_map(|(name, _)| [format!("{name}Low"), format!("{name}High")]);
    let names = report.by.iter().map(|name| spreadsheet_cell(name)).chain(STATISTICS.map(|(name, _)| name.into()));
    writer.write_record(names.chain(bounds).chain(["modes", "signal", "synthetic"].map(String::from)))?;
    for row in &report.groups {
        let bounds = PERCENTILES
            .iter()
            .flat_map(|(name, _)| [0, 1].map(|side| row.intervals.get(name).map(|bounds| bounds[side])));
        let figures = STATISTICS.iter().map(|(_, read)| read(row)).chain(bounds);
        let modes = row.modes.iter().map(ToString::to_string).collect::<Vec<_>>().join("; ");
        let cells = row
            .values()
            .map(spreadsheet_cell)
            .chain(figures.map(|value| value.map(|value| value.to_string()).unwrap_or_default()));
        writer.write_record(cells.chain([modes, report.signal.into(), row.synthetic.to_string()]))?;
    }
    Ok(String::from_utf8(writer.into_inner()?)?)
}
