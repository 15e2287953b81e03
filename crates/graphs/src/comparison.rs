//! Whether unlabelled functions help when labels are few: the experiment of Rahman's chapter 4.

use serde::Serialize;

use crate::dataset::Rows;
use crate::folds::{self, Fold};
use crate::progress::in_steps;
use crate::statistics::{auc, mean, paired_t_test};
use crate::training::{MOST_UNLABELLED, Trainer, inner_folds};
use crate::{Dataset, Kernel, Progress, Settings, Stopped, hash};

/// A fifth of the functions is tested on.
const PARTS: usize = 5;
/// Tuning needs this many labels of each class.
const FEWEST_LABELS: usize = 2;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Comparison {
    pub relation: String,
    /// Of the training functions, those that kept their label.
    pub share: f64,
    /// The mean AUC.
    pub svm: f64,
    pub s3vm: f64,
    /// Of a one-tailed paired t-test that the S3VM is better. The repeats share functions, so it
    /// is optimistic.
    pub p: f64,
}

/// Each repeat holds out a fifth of the functions, and hides the labels of all but a share of the
/// rest. Both learners are tuned on that share. Relations with under 3 of a class are left out.
pub fn compare_learners(
    dataset: &Dataset,
    kernel: Kernel,
    shares: &[f64],
    repeats: usize,
    seed: u64,
    progress: &dyn Progress,
) -> Result<Vec<Comparison>, Stopped> {
    let rows = Rows::new(dataset, MOST_UNLABELLED, seed);
    let trainer = Trainer::new(&rows, Settings { kernel, ..Settings::default() }, progress)?;
    let cases: Vec<_> = (0..dataset.relations.len())
        .filter(|&relation| folds::smaller_class(&rows.labelled(relation)) > FEWEST_LABELS)
        .flat_map(|relation| shares.iter().map(move |&share| (relation, share)))
        .collect();
    in_steps(progress, "Comparing learners", cases.len(), |at| {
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
        Comparison {
            relation: dataset.relations[relation].clone(),
            share,
            svm: mean(aucs.iter().map(|[svm, _]| *svm)),
            s3vm: mean(aucs.iter().map(|[_, s3vm]| *s3vm)),
            p: paired_t_test(&aucs.iter().map(|[svm, s3vm]| s3vm - svm).collect::<Vec<_>>()),
        }
    })
}

/// The labelled and the tested examples, and the unlabelled.
fn with_few_labels(rows: &Rows, relation: usize, share: f64, seed: u64) -> (Fold, Vec<usize>) {
    let examples = rows.labelled(relation);
    let mut fold = Fold { train: Vec::new(), test: Vec::new() };
    let mut unlabelled = rows.unlabelled.clone();
    for label in [true, false] {
        let class = hash::shuffled(&folds::class(&examples, label), seed);
        let (test, rest) = class.split_at(class.len().div_ceil(PARTS));
        let kept = (share * rest.len() as f64).round() as usize;
        let (train, hidden) = rest.split_at(kept.clamp(FEWEST_LABELS, rest.len()));
        fold.test.extend(test.iter().map(|&row| (row, label)));
        fold.train.extend(train.iter().map(|&row| (row, label)));
        unlabelled.extend(hidden);
    }
    (fold, unlabelled)
}
