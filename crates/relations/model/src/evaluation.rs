//! How well relations are predicted for functions that neither training nor tuning has seen.

use std::collections::BTreeSet;

use runsayer_api::{LearnerComparison, RelationAuc, RelationScore};

use crate::dataset::{
    DataFold, GramRows, RelationDataset, rows_of_class, smaller_class, stratified_folds,
};
use crate::hash;
use crate::kernel::basis::KernelBasis;
use crate::kernel::paths::LabelCountKernel;
use crate::progress::{StepProgress, WorkStopped, run_steps};
use crate::statistics::{auc, mean, paired_t_test};
use crate::svm::LabelledRow;
use crate::training::{MOST_UNLABELLED, SvmSettings, SvmTrainer, inner_folds};

/// How the functions are divided for testing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CrossValidation {
    /// Stratified. A relation gets fewer folds if there would be too few of a class to go round.
    Folds { folds: usize, repeats: usize },
    /// One group is held out at a time.
    Groups,
}

struct RelationFold<'a> {
    relation: usize,
    held_out: Option<&'a str>,
    fold: DataFold,
}

/// One score for each relation.
pub fn evaluate(
    dataset: &RelationDataset,
    settings: SvmSettings,
    split: CrossValidation,
    progress: &dyn StepProgress,
) -> Result<Vec<RelationScore>, WorkStopped> {
    let rows = settings.rows(dataset);
    let call_graphs = rows.call_graphs();
    let trainer = SvmTrainer::new(&rows, settings, progress)?;
    let grams = LabelCountKernel::new(&call_graphs).grams(&call_graphs, &())?;
    let baseline = SvmTrainer { grams };
    let by_size = |examples: &[LabelledRow]| {
        let sized =
            |&(row, label): &LabelledRow| (call_graphs[row].root().labels().len() as f64, label);
        auc(&examples.iter().map(sized).collect::<Vec<_>>())
    };

    let relations = 0..dataset.relations.len();
    let tests = relations.clone().flat_map(|at| relation_folds(&rows, at, split, settings.seed));
    let tests: Vec<_> = tests.collect();
    let aucs = run_steps(progress, "Evaluating", tests.len(), |at| {
        let RelationFold { held_out, fold, .. } = &tests[at];
        let inner = inner_folds(&fold.train, held_out.and(Some(&rows)), settings.seed);
        let mut unlabelled = rows.unlabelled.clone();
        unlabelled.retain(|&row| held_out.is_none() || rows.group(row) != *held_out);
        let size = by_size(&fold.test);
        RelationAuc {
            model: auc(&trainer.test(trainer.tune(&inner, &unlabelled), fold, &unlabelled)),
            size: if by_size(&fold.train) < 0.5 { 1.0 - size } else { size },
            labels: auc(&baseline.test(baseline.tune(&inner, &[]), fold, &[])),
        }
    })?;

    let score = |relation: usize| {
        let own = || tests.iter().zip(&aucs).filter(move |(test, _)| test.relation == relation);
        let average = |part: fn(&RelationAuc) -> f64| mean(own().map(|(_, auc)| part(auc)));
        let groups = own().filter_map(|(test, auc)| Some((test.held_out?.to_owned(), *auc)));
        let count = |label| rows_of_class(&rows.labelled(relation), label).len();
        RelationScore {
            relation: dataset.relations[relation].clone(),
            positives: count(true),
            negatives: count(false),
            auc: own().next().map(|_| RelationAuc {
                model: average(|auc| auc.model),
                size: average(|auc| auc.size),
                labels: average(|auc| auc.labels),
            }),
            groups: groups.collect(),
        }
    };
    Ok(relations.map(score).collect())
}

fn relation_folds<'a>(
    rows: &GramRows<'a>,
    relation: usize,
    split: CrossValidation,
    seed: u64,
) -> Vec<RelationFold<'a>> {
    let examples = rows.labelled(relation);
    let mut tests: Vec<_> = match split {
        CrossValidation::Folds { folds, repeats } => {
            let count = folds.min(smaller_class(&examples));
            let repeat = |at| stratified_folds(&examples, count, hash::extend(seed, at as u64));
            let folds = (0..repeats).flat_map(repeat);
            folds.map(|fold| RelationFold { relation, held_out: None, fold }).collect()
        }
        CrossValidation::Groups => {
            let groups: BTreeSet<_> =
                examples.iter().filter_map(|example| rows.group(example.0)).collect();
            let test = |held_out| {
                let fold = DataFold::new(&examples, |row| rows.group(row) == held_out);
                RelationFold { relation, held_out, fold }
            };
            groups.into_iter().map(Some).map(test).collect()
        }
    };
    let has_both = |examples: &[LabelledRow]| smaller_class(examples) > 0;
    tests.retain(|test| has_both(&test.fold.train) && has_both(&test.fold.test));
    tests
}

/// A fifth of the functions is tested on.
const PARTS: usize = 5;
/// Tuning needs this many labels of each class.
const FEWEST_LABELS: usize = 2;

/// Whether unlabelled functions help when labels are few: the experiment of Rahman's chapter 4.
///
/// Each repeat holds out a fifth of the functions, and hides the labels of all but a share of the
/// rest. Both learners are tuned on that share. Relations with under 3 of a class are left out.
pub fn compare_learners(
    dataset: &RelationDataset,
    settings @ SvmSettings { seed, .. }: SvmSettings,
    shares: &[f64],
    repeats: usize,
    progress: &dyn StepProgress,
) -> Result<Vec<LearnerComparison>, WorkStopped> {
    let rows = GramRows::new(dataset, MOST_UNLABELLED, seed);
    let trainer = SvmTrainer::new(&rows, settings, progress)?;
    let cases: Vec<_> = (0..dataset.relations.len())
        .filter(|&relation| smaller_class(&rows.labelled(relation)) > FEWEST_LABELS)
        .flat_map(|relation| shares.iter().map(move |&share| (relation, share)))
        .collect();
    run_steps(progress, "Comparing learners", cases.len(), |at| {
        let (relation, share) = cases[at];
        let repeat = |at| {
            let seed = hash::extend(seed, at as u64);
            let (fold, hidden) = with_few_labels(&rows, relation, share, seed);
            let inner = inner_folds(&fold.train, None, seed);
            [&[], &hidden[..]].map(|unlabelled| {
                auc(&trainer.test(trainer.tune(&inner, unlabelled), &fold, unlabelled))
            })
        };
        let aucs: Vec<_> = (0..repeats).map(repeat).collect();
        LearnerComparison {
            relation: dataset.relations[relation].clone(),
            share,
            svm: mean(aucs.iter().map(|[svm, _]| *svm)),
            s3vm: mean(aucs.iter().map(|[_, s3vm]| *s3vm)),
            p: paired_t_test(&aucs.iter().map(|[svm, s3vm]| s3vm - svm).collect::<Vec<_>>()),
        }
    })
}

/// The labelled and the tested examples, and the unlabelled.
fn with_few_labels(
    rows: &GramRows,
    relation: usize,
    share: f64,
    seed: u64,
) -> (DataFold, Vec<usize>) {
    let examples = rows.labelled(relation);
    let mut fold = DataFold { train: Vec::new(), test: Vec::new() };
    let mut unlabelled = rows.unlabelled.clone();
    for label in [true, false] {
        let class = hash::shuffled(&rows_of_class(&examples, label), seed);
        let (test, rest) = class.split_at(class.len().div_ceil(PARTS));
        let kept = (share * rest.len() as f64).round() as usize;
        let (train, hidden) = rest.split_at(kept.clamp(FEWEST_LABELS, rest.len()));
        fold.test.extend(test.iter().map(|&row| (row, label)));
        fold.train.extend(train.iter().map(|&row| (row, label)));
        unlabelled.extend(hidden);
    }
    (fold, unlabelled)
}
