//! A model of habits as the oracle file has it.

use std::collections::BTreeMap;
use std::sync::Arc;

use regex::RegexSet;
use runsayer_learn::{AllowedValues, FactFilter, FactId, Invariant, InvariantSet};
use serde::{Deserialize, Serialize};

use crate::{BadOracle, NoveltyModel, Oracle, condition};

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct NoveltyEntry {
    runs: u32,
    false_alarms: f64,
    threshold: f64,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    ignore: Vec<String>,
    examples: Vec<String>,
    /// Each is `KEY WEIGHT only TAG…` or `KEY WEIGHT between LOW HIGH`.
    habits: Vec<String>,
}

impl NoveltyEntry {
    pub fn new(model: &NoveltyModel, name: &impl Fn(FactId) -> String) -> Self {
        Self {
            runs: model.runs,
            false_alarms: model.false_alarms,
            threshold: model.norms.threshold,
            ignore: model.ignored.patterns().map(str::to_owned).collect(),
            examples: model
                .examples
                .iter()
                .map(|it| condition::write(it, &name(it.fact)))
                .collect(),
            habits: model
                .norms
                .by_key
                .iter()
                .map(|(&key, habit)| write_habit(key, habit))
                .collect(),
        }
    }

    pub fn read(self, ids: &BTreeMap<String, FactId>) -> Result<NoveltyModel, BadOracle> {
        let Self { runs, false_alarms, threshold, ignore, examples, habits } = self;
        if !is_weight(threshold) || !(0.0..=1.0).contains(&false_alarms) {
            let problem = "`threshold` must be 0 or more, and `false_alarms` from 0 to 1";
            return Err(BadOracle::Damaged(problem.to_owned()));
        }
        if ignore.len() > Oracle::MOST_PATTERNS {
            let most = Oracle::MOST_PATTERNS;
            return Err(BadOracle::Damaged(format!("it ignores more than {most} patterns")));
        }
        let ignored = RegexSet::new(ignore).map_err(|_| {
            BadOracle::Damaged("what it ignores is no regex, or too large a one".to_owned())
        })?;
        let habit = |line: &String| {
            read_habit(line).ok_or_else(|| BadOracle::Damaged(format!("{line:?} is not a habit")))
        };
        Ok(NoveltyModel {
            norms: InvariantSet {
                by_key: habits.iter().map(habit).collect::<Result<_, _>>()?,
                threshold,
            },
            runs,
            false_alarms,
            examples: examples
                .iter()
                .map(|it| condition::read(it, ids))
                .collect::<Result<_, _>>()?,
            ignored: Arc::new(FactFilter::new(ignored)),
        })
    }
}

/// Sums of these stay finite.
fn is_weight(number: f64) -> bool {
    (0.0..=1e12).contains(&number)
}

fn write_habit(key: u64, Invariant { weight, allowed }: &Invariant) -> String {
    let allowed = match allowed {
        AllowedValues::Facts(tags) => {
            tags.iter().fold("only".to_owned(), |all, it| format!("{all} {it:04x}"))
        }
        AllowedValues::Between(low, high) => format!("between {low:?} {high:?}"),
    };
    format!("{key:012x} {weight} {allowed}")
}

fn read_habit(line: &str) -> Option<(u64, Invariant)> {
    let words: Vec<_> = line.split_whitespace().collect();
    let [key, weight, rest @ ..] = words.as_slice() else { return None };
    let allowed = match rest {
        ["only", tags @ ..] => AllowedValues::Facts(
            tags.iter().map(|it| u16::from_str_radix(it, 16).ok()).collect::<Option<_>>()?,
        ),
        ["between", low, high] => {
            let (low, high) = (low.parse().ok()?, high.parse().ok()?);
            (low <= high).then_some(AllowedValues::Between(low, high))?
        }
        _ => return None,
    };
    let weight = weight.parse().ok().filter(|&it| is_weight(it))?;
    Some((u64::from_str_radix(key, 16).ok()?, Invariant { weight, allowed }))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn allowed() -> impl Strategy<Value = AllowedValues> {
        let number = || prop::num::f64::ANY.prop_filter("a number", |it| !it.is_nan());
        prop_oneof![
            prop::collection::vec(any::<u16>(), 0..5).prop_map(AllowedValues::Facts),
            (number(), number()).prop_map(|(a, b)| AllowedValues::Between(a.min(b), a.max(b))),
        ]
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn a_habit_reads_back(key in 0..1_u64 << 48, weight in 0.0..1e6, allowed in allowed()) {
            let habit = Invariant { weight, allowed };
            prop_assert_eq!(read_habit(&write_habit(key, &habit)), Some((key, habit)));
        }

        #[test]
        fn any_line_is_refused_or_has_a_sound_weight(line in "a1 (-1|NaN|inf|2) (only|between)( (3|NaN|-|1)){0,3}") {
            prop_assert!(read_habit(&line).is_none_or(|(_, habit)| habit.weight == 2.0));
        }
    }
}
