//! Tells the hash that a bundler puts in a script's name from the name's own words.

use regex::Regex;
use std::sync::LazyLock;

const LEAST_HASH_CHARS: usize = 6;
/// Of Vite's, Rollup's and esbuild's hashes. The first two can have hyphens in them.
const USUAL_HASH_CHARS: usize = 8;

/// A word as people write one in a name: `vendor`, `es2015`, `v2`, `HomePage`, `webOS6`.
static WORD: LazyLock<Regex> = LazyLock::new(|| {
    let syllables = "(?:[b-df-hj-np-tv-z]{0,3}[aeiouy]+[b-df-hj-np-tv-z]{0,3})+";
    let capitalised = format!("(?:[A-Z]{syllables}|[AEIOU][a-z]+|TV|UI|OS|API)");
    let pattern = format!("^(?:[a-z]*|(?:{syllables})?{capitalised}+)[0-9]*$");
    Regex::new(&pattern).expect("the pattern is valid")
});

/// The last part of a path or URL.
pub fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

fn is_hex(part: &str) -> bool {
    let has = |test: fn(&u8) -> bool| part.as_bytes().iter().any(test);
    let is_mixed = has(u8::is_ascii_digit) && has(u8::is_ascii_alphabetic);
    part.bytes().all(|byte| byte.is_ascii_hexdigit())
        && (part.len() >= USUAL_HASH_CHARS || is_mixed)
}

fn is_hash(part: &str) -> bool {
    let is_base64 = part.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte));
    // `ES2015` is a word, but eight capitals are what esbuild writes.
    let letters = part.trim_end_matches(|c: char| c.is_ascii_digit());
    let is_acronym =
        part.len() != USUAL_HASH_CHARS && letters.bytes().all(|byte| byte.is_ascii_uppercase());
    let is_words = is_acronym || part.split(['-', '_']).all(|word| WORD.is_match(word));
    part.len() >= LEAST_HASH_CHARS && is_base64 && (is_hex(part) || !is_words)
}

/// The parts of a script's name between dots and hyphens, and whether a hash was left out of them.
fn parts(name: &str) -> (Vec<&str>, bool) {
    let (mut kept, mut has_hash) = (Vec::new(), false);
    for (index, mut segment) in name.split('.').enumerate() {
        if let Some((start, end)) =
            segment.split_at_checked(segment.len().saturating_sub(USUAL_HASH_CHARS))
            && (start.ends_with('-') || start.is_empty() && index > 0)
            && is_hash(end)
        {
            has_hash = true;
            let Some(start) = start.strip_suffix('-') else { continue };
            segment = start;
        }
        for (place, part) in segment.split('-').enumerate() {
            // A name begins with a word, however odd, unless the hash is all that it has.
            let is_first = index == 0 && place == 0;
            if is_hash(part) && (!is_first || is_hex(part)) {
                has_hash = true;
            } else {
                kept.push(part);
            }
        }
    }
    (kept, has_hash)
}

/// Whether `name` belongs to one build alone.
pub fn has_hash(name: &str) -> bool {
    parts(name).1
}

/// What stays of `name` from build to build: `main.3fa9c1d2.js` and `main-Bx-3kQ9z.js` are
/// `main.js`.
pub fn without_hash(name: &str) -> String {
    parts(name).0.join(".")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_bundlers_hash_is_left_out() {
        let hashed = "index-Bx-3kQ9z.js index--x3kQ9z_.js index-Bx3kQ9z-.js index.Bx-3kQ9z.js \
                      index-5JQ4XKZA.js index-QWHXKZNB.js index.3fa9c1d2.js index-3fa9c1.js \
                      index.20394857.js index.3fa9c1d2e4b5a6978877.js index-Bx3kQ9zT4p.js";
        for name in hashed.split(' ') {
            assert_eq!((has_hash(name), without_hash(name)), (true, "index.js".into()), "{name}");
        }
        assert_eq!(without_hash("index-legacy-B-x-kQ9z.min.js"), "index.legacy.min.js");
        assert_eq!(without_hash("main-es2015.3fa9c1d2e4.js"), "main.es2015.js");
    }

    #[test]
    fn words_are_no_hash() {
        let plain = "main-es2015.js main.es2015.js main-ES2015.js app-chrome53.js app-tizen2019.js \
                     app-Settings.js chunk-HomePage.js app-hls-dash.js app-v2_4_10.js app-2.4.0.js \
                     vendor-polyfill.js app-webOS6.js app-facade.js app-SmartTV.js żółć-główny.js";
        assert_eq!(plain.split(' ').filter(|name| has_hash(name)).collect::<Vec<_>>(), [""; 0]);
    }

    #[test]
    fn nearly_every_random_hash_is_recognised() {
        let alphabet = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
        let mut random = fastrand::Rng::with_seed(1);
        let is_missed = |_: &u32| {
            let hash: String = (0..8).map(|_| char::from(alphabet[random.usize(..64)])).collect();
            without_hash(&format!("index-{hash}.js")) != "index.js"
        };
        let missed = (0..10_000).filter(is_missed).count();
        assert!(missed < 150, "{missed} of 10,000");
    }
}
