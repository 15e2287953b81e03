//! Whether two behaviours count as the same.

use std::borrow::Cow;
use std::sync::LazyLock;

use bstr::ByteSlice;
use regex::bytes::{NoExpand, Regex};

use crate::{Behaviour, Exit, Output, mask, revealed};

/// A function's result has this key in the place of a part that could not be read.
const UNREAD_PART: &str = r#"{"$uncomparable":"#;

static NUMBER: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"-?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?").expect("a valid pattern")
});

#[derive(Debug, thiserror::Error)]
pub enum BadComparison {
    #[error("--scrub {pattern:?} is not a regular expression; correct it and try again\n{cause}")]
    Scrub { pattern: String, cause: regex::Error },
    #[error("--tolerance {0} is not a number of at least 0; try one like 1e-9")]
    Tolerance(f64),
}

/// The result of a comparison. A difference anywhere outweighs a part that cannot be compared.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Equivalence {
    Same,
    /// With the reason.
    Unknown(&'static str),
    Different,
}

/// The user's idea of "the same result". The default is byte for byte.
#[derive(Clone, Debug, Default)]
pub struct Comparison {
    scrub: Vec<Regex>,
    tolerance: f64,
}

impl Comparison {
    /// Text that matches a `scrub` pattern is ignored. Two numbers are equal when they differ by
    /// at most `tolerance` times the larger of 1 and their sizes; two integers must be identical.
    pub fn new(scrub: &[String], tolerance: f64) -> Result<Self, BadComparison> {
        if !(tolerance >= 0.0 && tolerance.is_finite()) {
            return Err(BadComparison::Tolerance(tolerance));
        }
        let compile = |pattern: &String| {
            let built = regex::bytes::RegexBuilder::new(pattern).multi_line(true).build();
            built.map_err(|cause| BadComparison::Scrub { pattern: pattern.clone(), cause })
        };
        // A match that held a secret is stored as a mask, which its pattern no longer matches.
        let masked = scrub.first().map(|_| regex::escape(mask::SCRUBBED));
        let scrub = masked.iter().chain(scrub).map(compile).collect::<Result<_, _>>()?;
        Ok(Self { scrub, tolerance })
    }

    pub fn compare(&self, a: &Behaviour, b: &Behaviour) -> Equivalence {
        let unread = Equivalence::Unknown("the result holds a value that cannot be read whole");
        let mut results = a.result.iter().chain(&b.result);
        if results.any(|result| result.start.starts_with_str(UNREAD_PART)) {
            return unread;
        } else if a.exit != b.exit {
            return Equivalence::Different;
        }
        if a.exit == Exit::TimedOut {
            return Equivalence::Unknown("both timed out");
        }
        let optional = |a: Option<&Output>, b: Option<&Output>| match (a, b) {
            (Some(a), Some(b)) => self.compare_outputs(a, b),
            (None, None) => Equivalence::Same,
            _ => Equivalence::Different,
        };
        let is_partial =
            a.result.as_ref().is_some_and(|result| result.start.contains_str(UNREAD_PART));
        let whole = if is_partial { unread } else { Equivalence::Same };
        (self.compare_outputs(&a.stdout, &b.stdout))
            .max(optional(a.written_file(), b.written_file()))
            .max(optional(a.result.as_ref(), b.result.as_ref()))
            .max(whole)
    }

    /// For two versions of one program, whose results must also have the same types.
    pub fn compare_versions(&self, a: &Behaviour, b: &Behaviour) -> Equivalence {
        match (self.compare(a, b), a.result_types().zip(b.result_types())) {
            (Equivalence::Same, Some((a, b))) if a.digest != b.digest => Equivalence::Different,
            (likeness, _) => likeness,
        }
    }

    /// Whether they are known to be the same.
    pub fn same(&self, a: &Behaviour, b: &Behaviour) -> bool {
        self.compare(a, b) == Equivalence::Same
    }

    /// Whether they are known to differ.
    pub fn differ(&self, a: &Behaviour, b: &Behaviour) -> bool {
        self.compare(a, b) == Equivalence::Different
    }

    pub fn same_output(&self, a: &Output, b: &Output) -> bool {
        self.compare_outputs(a, b) == Equivalence::Same
    }

    fn compare_outputs(&self, a: &Output, b: &Output) -> Equivalence {
        let is_exact = self.scrub.is_empty() && self.tolerance == 0.0;
        if a.digest == b.digest {
            return Equivalence::Same;
        } else if a.is_cut() || b.is_cut() {
            let unknown =
                Equivalence::Unknown("an output is too long to be scrubbed or rounded whole");
            return if is_exact { Equivalence::Different } else { unknown };
        }
        // One of them may still have a secret that the other has masked.
        let [a, b] = [(a, b), (b, a)].map(|(own, other)| revealed(&own.start, &[&other.start]));
        let (a, b) = (self.scrubbed(&a), self.scrubbed(&b));
        match a == b || self.tolerance > 0.0 && self.same_but_for_rounding(&a, &b) {
            true => Equivalence::Same,
            false => Equivalence::Different,
        }
    }

    pub fn scrubbed<'t>(&self, text: &'t [u8]) -> Cow<'t, [u8]> {
        self.scrub.iter().fold(Cow::Borrowed(text), |text, pattern| {
            Cow::Owned(pattern.replace_all(&text, NoExpand(b"")).into_owned())
        })
    }

    /// What matches one of these is ignored.
    pub fn scrub_patterns(&self) -> &[Regex] {
        &self.scrub
    }

    fn same_but_for_rounding(&self, a: &[u8], b: &[u8]) -> bool {
        NUMBER.split(a).eq(NUMBER.split(b))
            && (NUMBER.find_iter(a).zip(NUMBER.find_iter(b)))
                .all(|(a, b)| self.close(a.as_bytes(), b.as_bytes()))
    }

    fn close(&self, a: &[u8], b: &[u8]) -> bool {
        let is_integer = |text: &[u8]| text.iter().all(|&c| c == b'-' || c.is_ascii_digit());
        if a == b || is_integer(a) && is_integer(b) {
            return a == b;
        }
        let [a, b] = [a, b].map(|text| String::from_utf8_lossy(text).parse().unwrap_or(f64::NAN));
        (a - b).abs() / f64::abs(a).max(b.abs()).max(1.0) <= self.tolerance
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn same(scrub: &[&str], tolerance: f64, a: &str, b: &str) -> bool {
        let scrub: Vec<_> = scrub.iter().map(|pattern| pattern.to_string()).collect();
        let comparison = Comparison::new(&scrub, tolerance).unwrap();
        comparison.same_output(&Output::of(a.as_bytes()), &Output::of(b.as_bytes()))
    }

    #[test]
    fn scrubbed_text_is_ignored_and_the_rest_is_not() {
        assert!(same(&[r"\d\d:\d\d"], 0.0, "at 10:15 total 3", "at 23:59 total 3"));
        assert!(!same(&[r"\d\d:\d\d"], 0.0, "at 10:15 total 3", "at 23:59 total 4"));
        assert!(same(&["^took .*$"], 0.0, "a\ntook 1s\nb", "a\ntook 2s\nb"));
    }

    #[test]
    fn tolerance_is_relative_for_large_numbers_and_absolute_for_small_ones() {
        assert!(same(&[], 1e-9, "x=0.30000000000000004;", "x=0.3;"));
        assert!(same(&[], 1e-9, "1e-17", "-0.0"));
        assert!(same(&[], 1e-9, "1.0000000001e20", "100000000000000000000"));
        assert!(!same(&[], 1e-9, "0.3001", "0.3"));
        assert!(!same(&[], 1e-9, "x=0.3", "y=0.3"));
        assert!(!same(&[], 1e-9, "0.3 0.3", "0.3"));
        assert!(!same(&[], 0.0, "0.30", "0.3"));
    }

    #[test]
    fn tolerance_never_excuses_a_wrong_integer_or_an_overflow() {
        assert!(!same(&[], 1e-3, "id 1000000", "id 1000001"));
        assert!(!same(&[], 1e-3, "1e999", "2.0"));
    }

    #[test]
    fn outputs_that_differ_past_the_limit_differ() {
        let long = "x".repeat(Output::LIMIT);
        assert!(!same(&["y"], 0.0, &format!("{long}a"), &format!("{long}b")));
        assert!(same(&["y"], 0.0, &format!("{long}a"), &format!("{long}ya")));
    }

    #[test]
    fn what_was_not_kept_or_read_whole_is_never_the_same() {
        let of = |result: Output| Behaviour {
            stdout: Output::default(),
            file: None,
            result: Some(result),
            exit: Exit::Code(0),
        };
        let cut = |end| of(Output::of(("x".repeat(Output::LIMIT) + end).as_bytes()).abridged());
        let scrubbing = Comparison::new(&["y".into()], 0.0).unwrap();
        assert!(matches!(scrubbing.compare(&cut("a"), &cut("ya")), Equivalence::Unknown(_)));
        assert!(Comparison::default().differ(&cut("a"), &cut("ya")));
        let opaque = of(Output::of(br#"[1, {"$uncomparable": "lock"}]"#));
        assert!(matches!(scrubbing.compare(&opaque, &opaque), Equivalence::Unknown(_)));
        assert!(scrubbing.differ(&opaque, &of(Output::of(br#"[2, {"$uncomparable": "lock"}]"#))));
    }
}
