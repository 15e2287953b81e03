//! Chooses the inputs to edit, how much to edit them, and which of the results to keep.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;
use runsayer_edits::{EditedInput, FixedParts, InputEditor};
use runsayer_learn::{Literal, RuleEnsemble, RunFacts, SeededRng};
use runsayer_trace::{Units, Verdict};

use super::runner::TriedInput;
use super::sample::TrainingSample;

/// A short string or a whole number, as any language writes them.
static LITERAL: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#""([^"\\{ ]{1,24})"|'([^'\\{ ]{1,24})'|\b(\d{1,12})\b"#).expect("a valid pattern")
});

const EDITS_PER_INPUT: [usize; 2] = [3, 8];

/// Edits inputs, as a mutation fuzzer does.
pub(super) struct InputMutator {
    pub editor: InputEditor,
    random: SeededRng,
    /// The most edits between a parent and its child.
    most_edits: usize,
}

pub(super) struct EditedSeed {
    pub edited: EditedInput,
    /// The row of the input that was edited.
    pub parent: usize,
    /// It is one edit away from a failing input.
    pub is_near: bool,
}

impl InputMutator {
    pub fn new(sample: &TrainingSample, units: &Units, fixed: FixedParts, seed: u64) -> Self {
        // Refining again should not try the same inputs.
        let mut random = SeededRng::new(seed, sample.members.len() as u64);
        let mut editor = InputEditor::new(random.fraction().to_bits(), fixed);
        for input in sample.members.iter().flat_map(|member| &member.input) {
            editor.add_input(input);
        }
        let texts = sample.sites.iter().map(|&site| units.site(site).text.as_str());
        let found = texts.flat_map(|text| LITERAL.captures_iter(text));
        let literals: BTreeSet<_> = found.map(|found| found.extract::<1>().1[0]).collect();
        literals.into_iter().for_each(|literal| editor.add_literal(literal));
        for (name, value) in &sample.switches {
            editor.add_option(name, &value.to_string());
        }
        Self { editor, random, most_edits: EDITS_PER_INPUT[1] / 2 }
    }

    /// Makes more edits while most children are valid, and fewer when they are not.
    pub fn adapt(&mut self, valid: usize, tried: usize) {
        let most_edits = match valid as f64 / tried as f64 {
            0.7.. => self.most_edits + 2,
            ..0.5 => self.most_edits - 1,
            _ => self.most_edits,
        };
        self.most_edits = most_edits.clamp(EDITS_PER_INPUT[0], EDITS_PER_INPUT[1]);
    }

    /// Small edits of failing inputs find the edge of a failure, large ones show what it does not
    /// depend on, and the rest keep the pool as varied as real inputs are.
    pub fn children<'b>(
        &'b mut self,
        sample: &'b TrainingSample,
        p_fail: &'b [f64],
    ) -> impl Iterator<Item = EditedSeed> + 'b {
        let parents = |is_one: &dyn Fn(usize) -> bool| {
            let rows = (0..sample.members.len()).filter(|&row| is_one(row));
            let with_input = |row: usize| Some((row, sample.members[row].input.as_deref()?));
            Vec::from_iter(rows.filter_map(with_input))
        };
        let failing = parents(&|row| sample.verdict(row) == Some(Verdict::Fail));
        let suspect =
            parents(&|row| p_fail[row] >= 0.5 && sample.verdict(row) != Some(Verdict::Pass));
        let (labelled, all) = (parents(&|row| sample.verdict(row).is_some()), parents(&|_| true));
        let most = self.most_edits;
        std::iter::from_fn(move || {
            let (parents, fewest, most) = match self.random.fraction() {
                ..0.25 if !failing.is_empty() => (&failing, 1, 1),
                ..0.5 if !suspect.is_empty() => (&suspect, 2, most),
                ..0.65 if !labelled.is_empty() => (&labelled, 1, 3),
                _ => (&all, 1, most),
            };
            let mut pick = || parents.get(self.random.below(parents.len()));
            let (one, other) = (pick()?, pick()?);
            // In a shorter input, more edits go to the part that matters.
            let is_other = other.1.len() < one.1.len() && !std::ptr::eq(parents, &all);
            let &(parent, input) = if is_other { other } else { one };
            let edited = self.editor.edit(input, fewest + self.random.below(most - fewest + 1));
            Some(EditedSeed { edited, parent, is_near: most == 1 })
        })
    }
}

/// A run is disputed if its chance of failing is this far from both 0 and 1.
const DOUBT: f64 = 0.1;
/// Similarity is measured against this many labelled runs.
const MOST_COMPARED: usize = 16;

pub(super) struct ValidInput {
    pub trial: TriedInput,
    /// It is one edit away from a failing input.
    pub is_near: bool,
}

/// Up to `most`: those on which the rules disagree, near misses, and those with the most new facts.
pub(super) fn most_informative(
    mut candidates: Vec<ValidInput>,
    rules: &RuleEnsemble,
    sample: &TrainingSample,
    most: usize,
) -> Vec<TriedInput> {
    let mut kept = Vec::new();
    let mut keep = |until: usize, merit: &dyn Fn(&ValidInput) -> f64| {
        let mut ranked: Vec<_> = candidates.drain(..).map(|input| (merit(&input), input)).collect();
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
        for (merit, candidate) in ranked {
            if merit > 0.0 && kept.len() < until {
                kept.push(candidate.trial)
            } else {
                candidates.push(candidate)
            }
        }
    };
    if sample.labelled(Verdict::Fail).next().is_some() {
        keep(most / 3, &|input| {
            let p_fail = rules.p_fail(|literal| literal.holds(&input.trial.facts));
            p_fail.min(1.0 - p_fail) - DOUBT
        });
        keep(most / 2, &|input| {
            f64::from(input.is_near && misses_by_one_fact(rules, &input.trial.facts))
        });
    }
    keep(most, &|input| sample.matrix.novelty(&input.trial.facts));
    kept
}

fn misses_by_one_fact(rules: &RuleEnsemble, facts: &RunFacts) -> bool {
    let unmet = |term: &Vec<Literal>| term.iter().filter(|literal| !literal.holds(facts)).count();
    rules.0[0].terms.iter().map(unmet).min() == Some(1)
}

/// BASHIRI's choice: new combinations of facts that are more than `threshold` like a failing run's.
pub(super) fn most_similar(
    candidates: Vec<ValidInput>,
    threshold: f64,
    sample: &TrainingSample,
    most: usize,
) -> Vec<TriedInput> {
    let rows = sample.labelled(Verdict::Fail).take(MOST_COMPARED);
    let failing: Vec<_> = rows.map(|row| sample.matrix.facts_of(row)).collect();
    let mut kept = Vec::<TriedInput>::new();
    for ValidInput { trial, .. } in candidates {
        let likeness = |other: &RunFacts| trial.facts.similarity(other);
        let mut known = failing.iter().chain(kept.iter().map(|input| &input.facts));
        let is_new = known.all(|other| likeness(other) < 1.0);
        if kept.len() < most
            && is_new
            && (failing.is_empty() || failing.iter().any(|other| likeness(other) > threshold))
        {
            kept.push(trial);
        }
    }
    kept
}
