//! Labels and numbers as people read them. Labels come from strangers and must stay text.

/// How a missing label is shown.
pub const NONE: &str = "(none)";

/// `text` with control and direction characters spelled out, so that it cannot drive a terminal or
/// reorder a line.
pub fn printable(text: &str) -> String {
    let is_active =
        |c: char| c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    text.chars()
        .map(|c| if is_active(c) { c.escape_default().to_string() } else { c.to_string() })
        .collect()
}

/// A label's value for display.
pub fn label(value: &str) -> String {
    if value.is_empty() { NONE.into() } else { printable(value) }
}

/// `text` as a cell that a spreadsheet will not run as a formula.
pub fn spreadsheet_cell(text: &str) -> String {
    let text = printable(text);
    if text.trim_start().starts_with(['=', '+', '-', '@']) { format!("'{text}") } else { text }
}

/// `text` as Markdown that is only text, and mentions nobody.
pub fn markdown(text: &str) -> String {
    let escape = |c: char| match c {
        '@' | '#' => format!("{c}&#8203;"),
        '\\' | '`' | '*' | '_' | '[' | ']' | '<' | '>' | '|' | '~' | '&' | '$' => format!("\\{c}"),
        _ => c.to_string(),
    };
    printable(text).chars().map(escape).collect()
}

/// The start of `text`, fit to quote in a message.
pub fn excerpt(text: &str) -> String {
    const MOST_CHARS: usize = 60;
    let start: String = text.chars().take(MOST_CHARS).collect();
    printable(&start) + if start.len() < text.len() { "…" } else { "" }
}

/// A number to about the precision of a histogram bucket.
pub fn figure(value: f64) -> String {
    let decimals = match value.abs() {
        0.0 | 99.95.. => 0,
        0.995.. => 1,
        0.0995.. => 2,
        _ => 3,
    };
    format!("{value:.decimals$}")
}

/// A share from 0 to 1 as a percentage. One that is tiny is not shown as none.
pub fn percent(share: f64) -> String {
    match share {
        0.0 => "0%".into(),
        ..0.001 => "<0.1%".into(),
        ..0.0995 => format!("{:.1}%", share * 100.0),
        _ => format!("{:.0}%", share * 100.0),
    }
}

/// A whole number with its thousands apart.
pub fn count(value: u64) -> String {
    indicatif::HumanCount(value).to_string()
}
