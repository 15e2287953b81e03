//! What a caller saw of a call that a search made, and how two versions differ in that.

use serde::{Deserialize, Serialize};

use crate::term::CallTerm;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct CallOutcome {
    pub ending: CallEnding,
    /// Pairs of an expression, such as `result` or `cart.total`, and the literal that it equals.
    /// A value that has no literal is its type in `<>`. An error has [`RAISES`] and [`MESSAGE`].
    pub seen: Vec<(String, String)>,
    /// Code around `{}` that took the call to its end, as for a generator.
    pub wrapper: String,
    /// Where the error's type is defined.
    pub error_module: String,
    pub reads_clock: bool,
    pub uses_chance: bool,
}

pub const RAISES: &str = "raises";
pub const MESSAGE: &str = "message";
pub const RESULT: &str = "result";
pub const PRINTED: &str = "printed";

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum CallEnding {
    Returned,
    /// The project's own code chose to raise an error.
    Raised,
    /// Any other error, such as an index out of range.
    Failed,
    /// This version lacks the function or a parameter.
    Absent,
    Endless,
    /// It was not made, or nothing could be seen of it.
    #[default]
    Skipped,
}

/// The way in which a call's behaviour has changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum DifferenceKind {
    NowRaises,
    NowEndless,
    Result,
    State,
    NoLongerRaises,
    NowEnds,
    OtherError,
}

/// An expression with what it was in the base, and what it is now.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ChangedObservation {
    pub expression: String,
    pub values: [String; 2],
}

/// A call with what it must do.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ExampleTest {
    /// Words for its name.
    pub name: String,
    /// A line about it.
    pub remark: String,
    pub call: CallTerm,
    pub expected: CallOutcome,
    /// What is to be checked, with the other version's value first. Empty if only the ending differs.
    pub checks: Vec<ChangedObservation>,
}

impl DifferenceKind {
    /// The stable name, and the words that follow a function's name.
    pub fn words(self) -> (&'static str, &'static str) {
        match self {
            Self::NowRaises => ("now-raises", "now raises an error"),
            Self::NowEndless => ("now-endless", "no longer ends"),
            Self::Result => ("result", "returns something else"),
            Self::State => ("state", "has another effect"),
            Self::NoLongerRaises => ("no-longer-raises", "no longer raises an error"),
            Self::NowEnds => ("now-ends", "now ends"),
            Self::OtherError => ("other-error", "raises another error"),
        }
    }
}

impl CallOutcome {
    pub fn value_of(&self, expression: &str) -> Option<&str> {
        self.seen.iter().find(|(own, _)| own == expression).map(|(_, value)| value.as_str())
    }

    /// What only one version can show, such as a new field, is no change.
    pub fn changes_from(&self, old: &Self) -> Vec<ChangedObservation> {
        if self.seen == old.seen {
            return Vec::new();
        }
        let changed = |(expression, now): &(String, String)| {
            let then = old.value_of(expression).filter(|then| then != now)?;
            let values = [then.to_owned(), now.clone()];
            Some(ChangedObservation { expression: expression.clone(), values })
        };
        self.seen.iter().filter_map(changed).collect()
    }

    /// None if a caller would see no change that it could rely on.
    pub fn difference_from(&self, old: &Self) -> Option<DifferenceKind> {
        use CallEnding::*;
        match (old.ending, self.ending) {
            (Skipped | Absent, _) | (_, Skipped) | (Endless, Endless) => None,
            // A call that goes wrong by accident may do so in any way.
            (Failed, Failed | Absent | Endless) | (Endless, Failed | Absent) => None,
            (_, Endless) => Some(DifferenceKind::NowEndless),
            (Endless, _) => Some(DifferenceKind::NowEnds),
            (Returned, Returned) => {
                let changes = self.changes_from(old);
                let is_of_result = |change: &ChangedObservation| {
                    crate::words(&change.expression).any(|word| word == RESULT)
                };
                let kind = if changes.iter().any(is_of_result) {
                    DifferenceKind::Result
                } else {
                    DifferenceKind::State
                };
                (!changes.is_empty()).then_some(kind)
            }
            (Returned, _) => Some(DifferenceKind::NowRaises),
            (_, Returned) => Some(DifferenceKind::NoLongerRaises),
            (Raised, Raised) => (self.seen != old.seen).then_some(DifferenceKind::OtherError),
            _ => (self.value_of(RAISES) != old.value_of(RAISES))
                .then_some(DifferenceKind::OtherError),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::CallEnding::*;
    use super::*;

    fn outcome(ending: CallEnding, seen: &[(&str, &str)]) -> CallOutcome {
        let seen = seen.iter().map(|&(path, value)| (path.into(), value.into())).collect();
        CallOutcome { ending, seen, ..CallOutcome::default() }
    }

    #[test]
    fn only_what_both_versions_show_and_mean_is_compared() {
        let error = |ending, kind, text| outcome(ending, &[(RAISES, kind), (MESSAGE, text)]);
        let cart = |total| outcome(Returned, &[(RESULT, "None"), ("cart.total", total)]);
        let with_field =
            outcome(Returned, &[(RESULT, "None"), ("cart.total", "1"), ("cart.n", "2")]);
        let cases = [
            (cart("1"), with_field, None),
            (cart("1"), cart("2"), Some(DifferenceKind::State)),
            (cart("1"), outcome(Returned, &[(RESULT, "1")]), Some(DifferenceKind::Result)),
            (error(Absent, "TypeError", "a"), cart("1"), None),
            (cart("1"), error(Absent, "TypeError", "a"), Some(DifferenceKind::NowRaises)),
            (error(Failed, "IndexError", "a"), error(Failed, "KeyError", "b"), None),
            (error(Failed, "ValueError", "a"), error(Raised, "ValueError", "b"), None),
            (
                error(Raised, "ValueError", "a"),
                error(Raised, "ValueError", "b"),
                Some(DifferenceKind::OtherError),
            ),
            (error(Failed, "IndexError", "a"), cart("1"), Some(DifferenceKind::NoLongerRaises)),
        ];
        for (old, new, expected) in cases {
            assert_eq!(new.difference_from(&old), expected, "{old:?} to {new:?}");
        }
    }
}
