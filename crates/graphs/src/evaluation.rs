//! How well relations are predicted for functions that neither training nor tuning has seen.

use std::collections::BTreeSet;

use serde::Serialize;

use crate::dataset::Rows;
use crate::folds::{self, Fold};
use crate::kernel::{Basis, LabelCounts};
use crate::progress::in_steps;
use crate::statistics::{auc, mean};
use crate::svm::Labelled;
use crate::training::{Trainer, inner_folds};
use crate::{Dataset, Progress, Settings, Stopped, hash};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Split {
    /// Stratified. A relation gets fewer folds if there would be too few of a class to go round.
    Folds { folds: usize, repeats: usize },
    /// One group is held out at a time.
    Groups,
}

/// The area under the ROC curve of each test fold's decisions, averaged over the folds.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Auc {
    pub model: f64,
    /// Of the number of nodes alone, in the direction that suits the training examples.
    pub size: f64,
    /// Of an SVM that only counts labels.
    pub labels: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Score {
    pub relation: String,
    pub positives: usize,
    pub negatives: usize,
    /// None if no fold has both classes on both sides.
    pub auc: Option<Auc>,
    /// The groups that were held out.
    pub groups: Vec<(String, Auc)>,
}

struct Trial<'a> {
    relation: usize,
    held_out: Option<&'a str>,
    fold: Fold,
}

/// One score for each relation.
pub fn evaluate(
    dataset: &Dataset,
    settings: Settings,
    split: Split,
    progress: &dyn Progress,
) -> Result<Vec<Score>, Stopped> {
    let rows = settings.rows(dataset);
    let codes = rows.codes();
    let trainer = Trainer::new(&rows, settings, progress)?;
    let grams = LabelCounts::new(&codes).grams(&codes, &())?;
    let baseline = Trainer { grams };
    let by_size = |examples: &[Labelled]| {
        let sized = |&(row, label): &Labelled| (codes[row].root().labels().len() as f64, label);
        auc(&examples.iter().map(sized).collect::<Vec<_>>())
    };

    let relations = 0..dataset.relations.len();
    let trials = relations.clone().flat_map(|it| trials(&rows, it, split, settings.seed));
    let trials: Vec<_> = trials.collect();
    let aucs = in_steps(progress, "Evaluating", trials.len(), |at| {
        let Trial { held_out, fold, .. } = &trials[at];
        let inner = inner_folds(&fold.train, held_out.and(Some(&rows)), settings.seed);
        let mut unlabelled = rows.unlabelled.clone();
        unlabelled.retain(|&row| held_out.is_none() || rows.group(row) != *held_out);
        let size = by_size(&fold.test);
        Auc {
            model: auc(&trainer.test(trainer.tune(&inner, &unlabelled), fold, &unlabelled)),
            size: if by_size(&fold.train) < 0.5 { 1.0 - size } else { size },
            labels: auc(&baseline.test(baseline.tune(&inner, &[]), fold, &[])),
        }
    })?;

    let score = |relation: usize| {
        let own = || trials.iter().zip(&aucs).filter(move |(trial, _)| trial.relation == relation);
        let average = |part: fn(&Auc) -> f64| mean(own().map(|(_, auc)| part(auc)));
        let count = |label| folds::class(&rows.labelled(relation), label).len();
        Score {
            relation: dataset.relations[relation].clone(),
            positives: count(true),
            negatives: count(false),
            auc: own().next().map(|_| Auc {
                model: average(|auc| auc.model),
                size: average(|auc| auc.size),
                labels: average(|auc| auc.labels),
            }),
            groups: own().filter_map(|(it, auc)| Some((it.held_out?.to_owned(), *auc))).collect(),
        }
    };
    Ok(relations.map(score).collect())
}

fn trials<'a>(rows: &Rows<'a>, relation: usize, split: Split, seed: u64) -> Vec<Trial<'a>> {
    let examples = rows.labelled(relation);
    let mut trials: Vec<_> = match split {
        Split::Folds { folds, repeats } => {
            let count = folds.min(folds::smaller_class(&examples));
            let repeat = |at| folds::stratified(&examples, count, hash::extend(seed, at as u64));
            let folds = (0..repeats).flat_map(repeat);
            folds.map(|fold| Trial { relation, held_out: None, fold }).collect()
        }
        Split::Groups => {
            let groups: BTreeSet<_> = examples.iter().filter_map(|it| rows.group(it.0)).collect();
            let trial = |held_out| {
                let fold = Fold::new(&examples, |row| rows.group(row) == held_out);
                Trial { relation, held_out, fold }
            };
            groups.into_iter().map(Some).map(trial).collect()
        }
    };
    let has_both = |examples: &[Labelled]| folds::smaller_class(examples) > 0;
    trials.retain(|trial| has_both(&trial.fold.train) && has_both(&trial.fold.test));
    trials
}
