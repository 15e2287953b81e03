//! Every sentence is true of every run that it is said of.
//!
//! Random runs are kept both as they happened and as a recorder would have seen them. A reader that
//! shares no code with the families takes each sentence at its word.

mod claims;
mod runs;
mod values;

use std::collections::{BTreeMap, BTreeSet};

use crate::fixture::ids;
use crate::{
    CandidateSpace, Cut, FactDescription, FactFamily, FactMatrix, FactSentence, Literal,
    RowEncoder, RunFacts, describe,
};
use claims::SentenceChecker;
use runs::GeneratedRun;

const THRESHOLDS: [f64; 6] = [-0.5, 0.5, 1.0, 2.5, 6.5, 50.0];

/// The reader knows values, their lengths and elements, and no parts that are worked out from them.
fn is_readable(description: &FactDescription) -> bool {
    let (family, path) = (description.key.family.as_str(), description.key.path.as_str());
    ["crash", "pair", "within", "moment", "wording", "amount", "passage"].contains(&family)
        || ["", "/the length", "/an element", "input.text", "output.text"].contains(&path)
}

fn literals(description: &FactDescription) -> Vec<Literal> {
    let sides = |bound| [Some(Cut::Above(bound)), Some(Cut::Below(bound))];
    let cuts = match description.sentence {
        FactSentence::Claim { .. } => vec![None],
        FactSentence::Quantity(_) => THRESHOLDS.map(sides).concat(),
    };
    let fact = description.key.id();
    let both = |cut| [false, true].map(|negated| Literal { fact, cut, negated });
    cuts.into_iter().flat_map(both).collect()
}

#[test]
fn each_sentence_is_true_of_every_run_that_it_is_said_of() {
    let examples: Vec<_> = (0..48).map(GeneratedRun::random).collect();
    let facts: Vec<_> = examples.iter().map(GeneratedRun::facts).collect();
    // Words may come from any run that has the fact.
    let mut descriptions = BTreeMap::new();
    for (example, facts) in examples.iter().zip(&facts) {
        let described = describe(&example.run, &example.code, &ids(facts));
        for description in described.into_iter().filter(is_readable) {
            let key = (description.key.id(), format!("{:?}", description.sentence));
            descriptions.insert(key, description);
        }
    }
    let (mut checked, mut untrue) = (BTreeSet::new(), BTreeMap::new());
    for description in descriptions.values() {
        let family = description.key.family.as_str();
        let site = description.key.sites.first().map(|site| site.line as usize);
        for literal in literals(description) {
            let (sentence, form) = (literal.sentence(description), (family, literal.negated));
            for seed in (0..examples.len()).filter(|&seed| literal.holds(&facts[seed])) {
                let verified = SentenceChecker::verify(&sentence, site, &examples[seed]);
                checked.extend(verified.map(|_| form));
                if verified == Some(false) {
                    untrue.entry(form).or_insert(format!("run {seed}: {sentence}"));
                }
            }
        }
    }
    assert!(untrue.is_empty(), "{untrue:#?}");
    for family in FactFamily::all().iter().filter(|family| family.name != "user") {
        let is_checked = |negated| checked.contains(&(family.name, negated));
        assert!(is_checked(false) && is_checked(true), "{} was not checked", family.name);
    }
}

#[test]
fn a_fact_that_is_shown_for_others_agrees_with_them_beyond_the_sample_too() {
    let examples: Vec<_> = (0..40).map(GeneratedRun::random).collect();
    let facts: Vec<RunFacts> = examples.iter().map(GeneratedRun::facts).collect();
    let (mut matrix, sample) = (FactMatrix::default(), 12);
    facts[..sample].iter().for_each(|facts| matrix.push(facts));
    let mut space = CandidateSpace::new(&matrix, &Vec::from_iter(0..sample));
    let encoder = RowEncoder::new(&space);
    for example in &examples[sample..] {
        space.push(&encoder.row_of(&encoder.selection.facts(&example.run, &example.code)));
    }
    assert!(
        space.candidates.iter().any(|candidate| candidate.most_readable != candidate.likeliest)
    );
    for (index, candidate) in space.candidates.iter().enumerate() {
        for (row, facts) in facts.iter().enumerate() {
            assert_eq!(candidate.most_readable.holds(facts), space.holds(index, row), "row {row}");
        }
    }
}
