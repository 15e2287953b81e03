//! How far a report's oracle can be trusted, by its own record and by the store's labels today.

use runsayer_job::Warning;
use runsayer_oracle::{Model, Oracle, Training};
use runsayer_store::Entry;

use crate::judge::Judged;
use crate::learn::training::digest_of_labels;

#[derive(Debug)]
pub struct Confidence {
    /// None if the oracle has no record of its learning.
    pub training: Option<Training>,
    /// Whether the store has labels, and they are not those that it was learned from.
    pub is_behind: bool,
    /// The runs whose labels are the opposite of its verdict.
    pub contradicted: Vec<String>,
    /// How many runs it gives a verdict itself, and how many went through code that has changed
    /// since.
    pub decided: usize,
    pub in_changed_code: usize,
    /// The slug and the text of what `learn` warned of.
    pub weakness: Option<[String; 2]>,
}

impl Confidence {
    /// `entries` are all the store's, in the order of their names.
    pub(super) fn new(oracle: &Oracle, entries: &[Entry], judged: &[Judged]) -> Self {
        let own_verdict = |run: &Judged| run.judgement.ruling.verdict();
        let is_contradicted = |run: &&Judged| {
            own_verdict(run).zip(run.entry.verdict()).is_some_and(|(own, label)| own != label)
        };
        let contradicted: Vec<_> =
            judged.iter().filter(is_contradicted).map(|run| run.entry.name.clone()).collect();
        let labels = entries.iter().filter_map(Entry::verdict).count();
        let (is_behind, weakness) = match (oracle.training(), oracle.model()) {
            (Some(training), _) => (
                labels > 0 && !training.of_mutants && training.labels != digest_of_labels(entries),
                training.warning.clone(),
            ),
            (None, Model::Rules(model)) => {
                let census = model.pool;
                let weakness = if census.explained {
                    (census.failing.min(census.passing) < 2).then_some(Warning::OracleUntested)
                } else {
                    Some(Warning::PoorOracle { cause: "no rule explains its labels".into() })
                };
                (
                    labels as u64 > u64::from(census.failing) + u64::from(census.passing),
                    weakness.map(|warning| [warning.slug().to_owned(), warning.to_string()]),
                )
            }
            (None, _) => (false, None),
        };
        Self {
            training: oracle.training().cloned(),
            is_behind,
            contradicted,
            decided: judged.iter().filter_map(own_verdict).count(),
            in_changed_code: judged.iter().filter(|run| run.judgement.change.is_some()).count(),
            weakness,
        }
    }
}
