//! Which functions get probes, in any language, and what came of the patterns that chose them.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::str::FromStr;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use std::sync::{Mutex, MutexGuard, OnceLock};

use regex::Regex;
use runsayer_trace::{Capture, Digest, Exit, FunctionRef, Run, Split, Units};

use crate::recorded::RecorderWarning;
use crate::suggest;

const SEPARATORS: [char; 5] = ['.', ':', '#', '/', '$'];

/// One recording's choice of functions. Threads may share it.
#[derive(Debug, Default)]
pub struct FunctionFilter {
    include: Vec<FilterPattern>,
    exclude: Vec<FilterPattern>,
    ignores_assertions: bool,
    follows_rows: bool,
    /// The function whose calls become runs.
    split: Option<FunctionName>,
    /// The qualified names that may be that function's, each with how well it fits.
    split_matches: Mutex<BTreeMap<String, NameMatch>>,
    /// Why the calls of a function with that name cannot become runs.
    split_obstacle: OnceLock<String>,
    /// Whether the patterns have let some function in, and kept some out.
    has_accepted: AtomicBool,
    has_refused: AtomicBool,
    /// Shows a user what patterns are matched against.
    example: OnceLock<String>,
}

#[derive(Debug)]
struct FilterPattern {
    text: String,
    pattern: Pattern,
    has_matched: AtomicBool,
}

impl FunctionFilter {
    pub fn new(capture: &Capture) -> Result<Self, BadPattern> {
        let filter = |text: &String| {
            let pattern = text.parse()?;
            Ok(FilterPattern { text: text.clone(), pattern, has_matched: false.into() })
        };
        Ok(Self {
            include: capture.include.iter().map(filter).collect::<Result<_, _>>()?,
            exclude: capture.exclude.iter().map(filter).collect::<Result<_, _>>()?,
            ignores_assertions: capture.ignore_assertions,
            follows_rows: capture.row_key().is_some(),
            split: match &capture.split {
                Some(Split::Calls(function)) => Some(function.parse()?),
                _ => None,
            },
            ..Self::default()
        })
    }

    /// Whether this function's outermost calls become runs. It is then traced too.
    pub fn splits_at(&self, qualified_name: &str) -> bool {
        let found = self.split.as_ref().and_then(|split| split.compare(qualified_name));
        found.inspect(|&fit| _ = self.split_matches().insert(qualified_name.into(), fit)).is_some()
    }

    pub(crate) fn cannot_split(&self, cause: String) {
        self.split_obstacle.get_or_init(|| cause);
    }

    fn split_matches(&self) -> MutexGuard<'_, BTreeMap<String, NameMatch>> {
        self.split_matches.lock().expect("no thread panics while it has the names")
    }

    /// False for a function that `splits_at` took, before one was loaded that fits the name better.
    pub(crate) fn is_best_match(&self, qualified_name: &str) -> bool {
        let matches = self.split_matches();
        matches.get(qualified_name).is_none_or(|fit| Some(fit) == matches.values().max())
    }

    /// The function whose calls become runs, once it has been loaded.
    pub(crate) fn split_function(&self) -> Option<String> {
        self.split_matches().iter().max_by_key(|&(_, fit)| fit).map(|(name, _)| name.clone())
    }

    /// The parts of the module's name, if that function was named with one.
    pub(crate) fn split_module(&self) -> &[String] {
        self.split.as_ref().map_or(&[], |split| &split.module)
    }

    /// For when no function has that name: the one that the user most likely meant.
    pub(crate) fn nearest_function(&self, units: &Units) -> Option<String> {
        let FunctionName { module, own } = self.split.as_ref()?;
        let functions = units.iter().flat_map(|unit| {
            (0..unit.functions.len() as u32).map(|index| FunctionRef { unit: unit.id, index })
        });
        let mut names = Vec::from_iter(functions.filter_map(|at| FunctionName::of(units, at)));
        // Of functions that are as near, one in the module that was named comes first.
        names.sort_by_cached_key(|name| {
            let shared = parts(name).filter(|&part| module.iter().any(|named| named == part));
            (Reverse(shared.count()), name.len(), name.clone())
        });
        // A slip in the function's own name, or else in its class or module.
        let typed = [&module[..], own].concat();
        [own.len(), 1].into_iter().find_map(|length| {
            let end = |name: &String| {
                let parts = Vec::from_iter(parts(name));
                parts[parts.len().saturating_sub(length)..].join(".")
            };
            let ends = Vec::from_iter(names.iter().map(end));
            let typed = typed[typed.len() - length..].join(".");
            let nearest = suggest::closest(&typed, ends.iter().map(String::as_str))?;
            Some(names[ends.iter().position(|end| end == nearest)?].clone())
        })
    }

    /// Ask about every function of each source that is loaded, even if its rewritten code is
    /// cached: that is how a pattern is known to have matched.
    pub fn traces(&self, qualified_name: &str) -> bool {
        let own_name = parts(qualified_name).next_back().unwrap_or_default();
        // A name such as `<module>` or `<init>` is not one that the user wrote.
        if !own_name.starts_with('<') {
            self.example.get_or_init(|| qualified_name.to_owned());
        }
        let is_included = any_matches(&self.include, qualified_name) || self.include.is_empty();
        let is_excluded = any_matches(&self.exclude, qualified_name);
        let is_chosen = is_included && !is_excluded;
        (if is_chosen { &self.has_accepted } else { &self.has_refused }).store(true, Relaxed);
        self.splits_at(qualified_name)
            || is_chosen && !(self.ignores_assertions && own_name.starts_with("assert"))
    }

    /// Whether a rewriter need ask neither [`Self::traces`] nor [`Self::splits_at`].
    pub fn traces_all(&self) -> bool {
        self.include.is_empty()
            && self.exclude.is_empty()
            && !self.ignores_assertions
            && self.split.is_none()
    }

    /// Whether assertions, and the exceptions that they raise, get no probes.
    pub fn ignores_assertions(&self) -> bool {
        self.ignores_assertions
    }

    /// Whether operations on data frames get probes.
    pub fn follows_rows(&self) -> bool {
        self.follows_rows
    }

    /// Equal for filters under which code is rewritten alike.
    pub fn digest(&self) -> Digest {
        let of =
            |filters: &[FilterPattern]| Digest::of_parts(filters.iter().map(|filter| &filter.text));
        let [include, exclude] = [of(&self.include), of(&self.exclude)].map(Digest::to_bytes);
        let split = self.split.as_ref().map(|split| format!("{split:?}"));
        let parts = [&include[..], &exclude, &[self.ignores_assertions.into()]];
        let split = split.or(self.follows_rows.then(|| "rows".to_owned()));
        Digest::of_parts(parts.into_iter().chain(split.as_ref().map(String::as_bytes)))
    }

    /// One for each pattern that has matched nothing. With no source loaded, no pattern is to blame.
    pub fn warnings(&self) -> Vec<RecorderWarning> {
        let has_seen_code = self.has_accepted.load(Relaxed) || self.has_refused.load(Relaxed);
        let include = self.include.iter().map(|filter| ("--include", filter));
        let exclude = self.exclude.iter().map(|filter| ("--exclude", filter));
        (include.chain(exclude))
            .filter(|(_, filter)| has_seen_code && !filter.has_matched.load(Relaxed))
            .map(|(flag, filter)| RecorderWarning::PatternUnmatched {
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
        let obstacle = self.split_obstacle.get().cloned();
        obstacle.or_else(|| has_left_nothing.then(|| format!("{cause}; widen them")))
    }
}

/// Tries every filter, since each must learn that it matched.
fn any_matches(filters: &[FilterPattern], qualified_name: &str) -> bool {
    let matching = filters.iter().filter(|filter| filter.pattern.matches(qualified_name));
    matching.inspect(|filter| filter.has_matched.store(true, Relaxed)).count() > 0
}

/// A pattern of `--include` or `--exclude`. It matches whole parts of a name, anywhere in it.
#[derive(Clone, Debug)]
pub struct Pattern(Regex);

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the pattern {text:?} {problem}")]
pub struct BadPattern {
    text: String,
    problem: &'static str,
}

impl Pattern {
    pub fn matches(&self, qualified_name: &str) -> bool {
        self.0.is_match(&dotted(qualified_name))
    }
}

impl FromStr for Pattern {
    type Err = BadPattern;

    fn from_str(text: &str) -> Result<Self, BadPattern> {
        let bad = |problem| BadPattern { text: text.to_owned(), problem };
        if text.contains(|next: char| next.is_whitespace() || next.is_control() || next == ',') {
            return Err(bad("has a space or a comma; give each pattern on its own"));
        }
        let dotted = dotted(text);
        if dotted.is_empty() {
            return Err(bad("names nothing; write a module, class or function, like Cart.total"));
        }
        // Elsewhere that means any packages, and here it would quietly mean none.
        if text.contains("..") {
            return Err(bad("has two dots in a row; drop one, or put * between them"));
        }
        let expression = dotted.chars().map(|character| match character {
            '*' => ".*".to_owned(),
            '?' => "[^.]".to_owned(),
            other => regex::escape(&other.to_string()),
        });
        let expression = format!(r"(?s)(?:^|\.){}(?:\.|$)", expression.collect::<String>());
        Regex::new(&expression).map(Self).map_err(|_| bad("is too long; shorten it"))
    }
}

/// What `--each` names: `shop.pricing:total`, `shop.Price#total`, `shop::total` or just `total`.
#[derive(Clone, Debug)]
pub struct FunctionName {
    /// What stands before a single colon or a `#`.
    module: Vec<String>,
    own: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum NameMatch {
    /// It is further down in that module, which may export it.
    Within,
    Whole,
}

impl FunctionName {
    /// What to give `--each` for it. None for a function that has no name in the source, such as a
    /// lambda.
    pub fn of(units: &Units, function: FunctionRef) -> Option<String> {
        let own = &units.function(function).name;
        let name = match units.unit(function.unit).qualifier.strip_suffix('.') {
            Some(module) => format!("{module}:{own}"),
            None => units.qualified_name(function),
        };
        let starts_as_a_word =
            |part: &str| part.starts_with(|first: char| first.is_alphabetic() || first == '_');
        let fits = |parsed: Self| parsed.compare(&units.qualified_name(function)).is_some();
        (parts(own).all(starts_as_a_word) && name.parse().is_ok_and(fits)).then_some(name)
    }

    fn compare(&self, qualified_name: &str) -> Option<NameMatch> {
        let name = Vec::from_iter(parts(qualified_name).map(str::to_owned));
        let outer = name.strip_suffix(&self.own[..])?;
        if outer.ends_with(&self.module) {
            return Some(NameMatch::Whole);
        }
        outer.windows(self.module.len()).any(|run| run == self.module).then_some(NameMatch::Within)
    }
}

impl FromStr for FunctionName {
    type Err = BadPattern;

    fn from_str(text: &str) -> Result<Self, BadPattern> {
        let halves = text.split_once([':', '#']).filter(|_| !text.contains("::"));
        let (module, own) = halves.unwrap_or(("", text));
        // A script is known by its file's name.
        let module = module.strip_suffix(".py").unwrap_or(module).trim_start_matches("__main__");
        let [module, own] =
            [module, own].map(|half| Vec::from_iter(parts(half).map(str::to_owned)));
        if own.is_empty()
            || text.contains(|next: char| next.is_whitespace() || "*?,(".contains(next))
        {
            let problem =
                "names no one function; write it like shop.pricing:total or shop:Cart.add";
            return Err(BadPattern { text: text.to_owned(), problem });
        }
        Ok(Self { module, own })
    }
}

/// The parts of a name in any language's notation.
fn parts(name: &str) -> impl DoubleEndedIterator<Item = &str> {
    name.split(SEPARATORS).filter(|part| !part.is_empty())
}

fn dotted(name: &str) -> String {
    parts(name).collect::<Vec<_>>().join(".")
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;
    use proptest::sample::{Index, select};

    use super::*;

    fn selection(include: &[&str], exclude: &[&str], ignore_assertions: bool) -> FunctionFilter {
        let [include, exclude] =
            [include, exclude].map(|texts| texts.iter().map(|&text| text.to_owned()).collect());
        FunctionFilter::new(&Capture { include, exclude, ignore_assertions, ..Capture::default() })
            .unwrap()
    }

    #[test]
    fn exclude_wins_and_every_pattern_learns_that_it_matched() {
        let selection = selection(&["Cart", "shop", "Till"], &["total"], false);
        assert!(selection.warnings().is_empty());
        assert!(!selection.traces("shop.Cart.total"));
        let (pattern, example) = ("Till".to_owned(), Some("shop.Cart.total".to_owned()));
        let idle = RecorderWarning::PatternUnmatched { flag: "--include", pattern, example };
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
        let digests = std::collections::BTreeSet::from_iter(all.iter().map(FunctionFilter::digest));
        assert_eq!(digests.len(), all.len());
    }

    fn matches(pattern: &str, name: &str) -> bool {
        pattern.parse::<Pattern>().unwrap().matches(name)
    }

    #[test]
    fn a_pattern_matches_whole_parts_anywhere() {
        let name = "shop.pricing.Cart.total";
        let hits =
            "Cart shop.pricing Cart.total total shop/ pricing:Cart#total Car? *ing shop.*.total *";
        for pattern in hits.split(' ') {
            assert!(matches(pattern, name), "{pattern}");
        }
        for pattern in "Car art cart shop.Cart total.* Cart?total Cart? C.rt Cart|x".split(' ') {
            assert!(!matches(pattern, name), "{pattern}");
        }
    }

    #[test]
    fn it_reads_the_names_of_other_languages() {
        assert!(matches("Cart$Line.<init>", "com.shop.Cart.Line.<init>"));
        assert!(matches("com/shop/Cart$1", "com.shop.Cart$1.run"));
        assert!(matches("Cart", "com.shop.Cart$1.run") && matches("Cart$.of", "shop.Cart$.of"));
        assert!(matches("a::b", "a::b::c") && matches("b.c", "a::b::c"));
        assert!(matches("operator()", "a::operator()"));
    }

    #[test]
    fn a_slip_is_refused() {
        for text in ["", "::", "a,b", "a b", "a..b", "$"] {
            assert!(text.parse::<Pattern>().is_err(), "{text}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { failure_persistence: None, ..Default::default() })]

        #[test]
        fn any_text_is_refused_or_matches_a_name_made_from_it(
            text in "[a.:#/$*?()\\[\\]\\\\^|{é ]{0,8}",
            name: String,
        ) {
            match text.parse::<Pattern>() {
                Ok(pattern) => {
                    let fitting = format!("{name}.{}", text.replace(['*', '?'], "x"));
                    prop_assert!(pattern.matches(&fitting));
                }
                Err(error) => prop_assert!(!error.problem.contains("too long")),
            }
        }

        #[test]
        fn plain_parts_match_just_where_the_name_has_them_in_a_row(
            wanted in vec("[ab]{1,2}", 1..3),
            parts in vec("[ab]{1,2}", 1..6),
            separator in select(vec![".", "::", "#", ":", "/", "$"]),
            joint in select(vec![".", "::", "#", ":", "/", "$"]),
        ) {
            let is_there = parts.windows(wanted.len()).any(|window| window == wanted);
            prop_assert_eq!(matches(&wanted.join(separator), &parts.join(joint)), is_there);
        }

        #[test]
        fn a_wildcard_stands_for_any_character(name in "[a-z<(+é]{1,6}", at: Index) {
            for wildcard in ['*', '?'] {
                let mut pattern: Vec<_> = name.chars().collect();
                *at.get_mut(&mut pattern) = wildcard;
                let qualified = format!("m.{name}.f");
                prop_assert!(matches(&String::from_iter(pattern), &qualified));
            }
        }
    }
}
