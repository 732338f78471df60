//! Orders labels as people do: 2.10 comes after 2.9, and 3.0-beta before 3.0.

use std::cmp::Ordering;

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Piece<'a> {
    /// Text after a hyphen marks a version that comes before its release.
    PreRelease(&'a str),
    End,
    /// The count of digits, then the digits, so that a number of any length compares by value.
    Number(usize, &'a str),
    Text(&'a str),
}

fn pieces(text: &str) -> impl Iterator<Item = Piece<'_>> {
    let mut rest = text
        .strip_prefix(['v', 'V'])
        .filter(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
        .unwrap_or(text);
    let pieces = std::iter::from_fn(move || {
        let is_number = rest.chars().next()?.is_ascii_digit();
        let piece;
        (piece, rest) = rest
            .split_at(rest.find(|c: char| c.is_ascii_digit() != is_number).unwrap_or(rest.len()));
        let digits = piece.trim_start_matches('0');
        Some(match piece {
            _ if is_number => Piece::Number(digits.len(), digits),
            _ if piece.starts_with('-') => Piece::PreRelease(piece),
            _ => Piece::Text(piece),
        })
    });
    pieces.chain([Piece::End])
}

/// Compares two labels.
pub fn compare(a: &str, b: &str) -> Ordering {
    pieces(a).cmp(pieces(b)).then_with(|| a.cmp(b))
}

/// Compares two groups' keys.
pub fn compare_keys(a: &[String], b: &[String]) -> Ordering {
    a.iter()
        .zip(b)
        .map(|(a, b)| compare(a, b))
        .find(|order| order.is_ne())
        .unwrap_or(Ordering::Equal)
}
