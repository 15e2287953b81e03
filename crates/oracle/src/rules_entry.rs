//! A model of rules as the oracle file has it.

use std::collections::{BTreeMap, BTreeSet};

use runsayer_learn::{FactId, Literal, RuleEnsemble, WeightedRule};
use serde::{Deserialize, Serialize};

use crate::{
    BadOracle, CoveragePoint, KnownCoverage, PoolCounts, RuleModel, SuspectLine, condition,
};

const AND: &str = " and ";

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct RulesEntry {
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    preconditions: Vec<String>,
    pool: PoolCounts,
    rule: Vec<RuleEntry>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    suspect: Vec<SuspectLine>,
    familiar: FamiliarEntry,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct RuleEntry {
    /// Each is a term: conditions joined by `and`.
    any: Vec<String>,
    weight: f64,
    inside: f64,
    outside: f64,
    failing: u32,
    passing: u32,
    covered: u32,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct FamiliarEntry {
    endings: BTreeSet<String>,
    labelled: Vec<String>,
    unlabelled: Vec<String>,
}

impl RulesEntry {
    pub fn new(model: &RuleModel, name: &impl Fn(FactId) -> String) -> Self {
        let condition = |it: &Literal| condition::write(it, &name(it.fact));
        let term = |term: &Vec<Literal>| term.iter().map(condition).collect::<Vec<_>>().join(AND);
        let rule = |rule: &WeightedRule| {
            let WeightedRule { weight, inside, outside, failing, passing, covered, .. } = *rule;
            let any = rule.terms.iter().map(term).collect();
            RuleEntry { any, weight, inside, outside, failing, passing, covered }
        };
        let KnownCoverage { endings, labelled, unlabelled } = &model.familiar;
        Self {
            preconditions: model.preconditions.iter().map(condition).collect(),
            pool: model.pool,
            rule: model.rules.0.iter().map(rule).collect(),
            suspect: model.suspects.clone(),
            familiar: FamiliarEntry {
                endings: endings.clone(),
                labelled: write_landmarks(labelled),
                unlabelled: write_landmarks(unlabelled),
            },
        }
    }

    pub fn read(self, ids: &BTreeMap<String, FactId>) -> Result<RuleModel, BadOracle> {
        let term = |text: &String| text.split(AND).map(|it| condition::read(it, ids)).collect();
        let rule = |RuleEntry { any, weight, inside, outside, failing, passing, covered }| {
            let terms = any.iter().map(term).collect::<Result<_, BadOracle>>()?;
            Ok(WeightedRule { terms, weight, inside, outside, failing, passing, covered })
        };
        let FamiliarEntry { endings, labelled, unlabelled } = self.familiar;
        let preconditions = self.preconditions.iter().map(|it| condition::read(it, ids));
        Ok(RuleModel {
            rules: RuleEnsemble(self.rule.into_iter().map(rule).collect::<Result<_, BadOracle>>()?),
            preconditions: preconditions.collect::<Result<_, _>>()?,
            pool: self.pool,
            familiar: KnownCoverage {
                endings,
                labelled: read_landmarks(&labelled)?,
                unlabelled: read_landmarks(&unlabelled)?,
            },
            suspects: self.suspect,
        })
    }
}

/// A line ends after each hash that is a multiple of 8, so one more hash changes one line.
fn write_landmarks(landmarks: &BTreeSet<CoveragePoint>) -> Vec<String> {
    let hashes: Vec<_> = landmarks.iter().map(|landmark| landmark.0).collect();
    let line = |hashes: &[u32]| {
        hashes.iter().map(|hash| format!("{hash:08x}")).collect::<Vec<_>>().join(" ")
    };
    hashes.split_inclusive(|hash| hash % 8 == 0).map(line).collect()
}

fn read_landmarks(lines: &[String]) -> Result<BTreeSet<CoveragePoint>, BadOracle> {
    let landmark = |word: &str| {
        let hash = u32::from_str_radix(word, 16).map(CoveragePoint);
        hash.map_err(|_| BadOracle::Damaged(format!("{word:?} under `familiar` is not a hash")))
    };
    lines.iter().flat_map(|line| line.split_whitespace()).map(landmark).collect()
}
