//! Which functions get probes, in any language, and what came of the patterns that chose them.

mod pattern;

use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

pub use pattern::{BadPattern, Pattern};
use runsayer_trace::{Capture, Digest, Exit, Run};

use crate::recorded::Warning;

/// One recording's choice of functions. Threads may share it.
#[derive(Debug)]
pub struct Selection {
    include: Vec<Filter>,
    exclude: Vec<Filter>,
    ignores_assertions: bool,
    /// Whether the patterns have let some function in, and kept some out.
    has_accepted: AtomicBool,
    has_refused: AtomicBool,
    /// Shows a user what patterns are matched against.
    example: OnceLock<String>,
}

#[derive(Debug)]
struct Filter {
    text: String,
    pattern: Pattern,
    has_matched: AtomicBool,
}

impl Selection {
    pub fn new(capture: &Capture) -> Result<Self, BadPattern> {
        let filter = |text: &String| {
            Ok(Filter { text: text.clone(), pattern: text.parse()?, has_matched: false.into() })
        };
        Ok(Self {
            include: capture.include.iter().map(filter).collect::<Result<_, _>>()?,
            exclude: capture.exclude.iter().map(filter).collect::<Result<_, _>>()?,
            ignores_assertions: capture.ignore_assertions,
            has_accepted: false.into(),
            has_refused: false.into(),
            example: OnceLock::new(),
        })
    }

    /// Ask about every function of each source that is loaded, even if its rewritten code is
    /// cached: that is how a pattern is known to have matched.
    pub fn traces(&self, qualified_name: &str) -> bool {
        let own_name = pattern::parts(qualified_name).next_back().unwrap_or_default();
        // A name such as `<module>` or `<init>` is not one that the user wrote.
        if !own_name.starts_with('<') {
            self.example.get_or_init(|| qualified_name.to_owned());
        }
        let is_included = any_matches(&self.include, qualified_name) || self.include.is_empty();
        let is_excluded = any_matches(&self.exclude, qualified_name);
        let is_chosen = is_included && !is_excluded;
        (if is_chosen { &self.has_accepted } else { &self.has_refused }).store(true, Relaxed);
        is_chosen && !(self.ignores_assertions && own_name.starts_with("assert"))
    }

    /// Whether [`Self::traces`] never says no, so that a rewriter need not ask.
    pub fn traces_all(&self) -> bool {
        self.include.is_empty() && self.exclude.is_empty() && !self.ignores_assertions
    }

    /// Whether assertions, and the exceptions that they raise, get no probes.
    pub fn ignores_assertions(&self) -> bool {
        self.ignores_assertions
    }

    /// Equal for selections under which code is rewritten alike.
    pub fn digest(&self) -> Digest {
        let of = |filters: &[Filter]| Digest::of_parts(filters.iter().map(|it| &it.text));
        let [include, exclude] = [of(&self.include), of(&self.exclude)].map(Digest::to_bytes);
        Digest::of_parts([&include[..], &exclude, &[self.ignores_assertions.into()]])
    }

    /// One for each pattern that has matched nothing. With no source loaded, no pattern is to blame.
    pub fn warnings(&self) -> Vec<Warning> {
        let has_seen_code = self.has_accepted.load(Relaxed) || self.has_refused.load(Relaxed);
        let include = self.include.iter().map(|filter| ("--include", filter));
        let exclude = self.exclude.iter().map(|filter| ("--exclude", filter));
        (include.chain(exclude))
            .filter(|(_, filter)| has_seen_code && !filter.has_matched.load(Relaxed))
            .map(|(flag, filter)| Warning::PatternUnmatched {
                flag,
                pattern: filter.text.clone(),
                example: self.example.get().cloned(),
            })
            .collect()
    }

    /// Whether an empty trace is no fault: the patterns chose some of the code, and the run did
    /// not fail on its way there.
    pub(crate) fn explains_empty_trace(&self, run: &Run) -> bool {
        let has_failed = matches!(run.behaviour.exit, Exit::Code(1..));
        self.has_accepted.load(Relaxed) && self.has_refused.load(Relaxed) && !has_failed
    }

    /// Why nothing was traced, if that is the patterns' doing.
    pub(crate) fn why_nothing_was_traced(&self) -> Option<String> {
        let has_left_nothing = self.has_refused.load(Relaxed) && !self.has_accepted.load(Relaxed);
        let cause = "--include and --exclude leave no function of the sources that were loaded";
        has_left_nothing.then(|| format!("{cause}; widen them"))
    }
}

/// Tries every filter, since each must learn that it matched.
fn any_matches(filters: &[Filter], qualified_name: &str) -> bool {
    let matching = filters.iter().filter(|filter| filter.pattern.matches(qualified_name));
    matching.inspect(|filter| filter.has_matched.store(true, Relaxed)).count() > 0
}

#[cfg(test)]
mod tests {
    use super::*;

    fn selection(include: &[&str], exclude: &[&str], ignore_assertions: bool) -> Selection {
        let [include, exclude] =
            [include, exclude].map(|texts| texts.iter().map(|&it| it.to_owned()).collect());
        Selection::new(&Capture { include, exclude, ignore_assertions, ..Capture::default() })
            .unwrap()
    }

    #[test]
    fn exclude_wins_and_every_pattern_learns_that_it_matched() {
        let selection = selection(&["Cart", "shop", "Till"], &["total"], false);
        assert!(selection.warnings().is_empty());
        assert!(!selection.traces("shop.Cart.total"));
        let example = Some("shop.Cart.total".to_owned());
        let idle = Warning::PatternUnmatched { flag: "--include", pattern: "Till".into(), example };
        assert_eq!(selection.warnings(), [idle]);
        assert!(selection.traces("shop.Cart.add") && !selection.traces("bank.pay"));
    }

    #[test]
    fn only_a_functions_own_name_makes_it_an_assertion() {
        let selection = selection(&[], &[], true);
        assert!(!selection.traces("shop.assert_sorted") && !selection.traces("a::assertEqual"));
        assert!(selection.traces("assertions.parse") && selection.traces("shop.reassert"));
    }

    #[test]
    fn each_option_changes_the_digest() {
        let all = [
            selection(&[], &[], false),
            selection(&["a"], &[], false),
            selection(&[], &["a"], false),
            selection(&[], &[], true),
        ];
        let digests = std::collections::BTreeSet::from_iter(all.iter().map(Selection::digest));
        assert_eq!(digests.len(), all.len());
    }
}
