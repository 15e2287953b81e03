//! Training a model of relations, and measuring one.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use runsayer_files::write_whole;
use runsayer_graphs::{BadModel, Comparison, Example, Learner, Model, Score, Settings, Split};
use runsayer_job::{Error, Observer};

use super::Progress;
use super::dataset::{Data, gather};

pub struct Trained {
    pub functions: usize,
    pub unlabelled: usize,
    /// Each with how many functions satisfy it, and how many do not.
    pub relations: Vec<(String, [usize; 2])>,
}

pub fn train(
    data: &Data,
    settings: Settings,
    out: &Path,
    observer: &dyn Observer,
) -> Result<Trained, Error> {
    if fs::read(out).is_ok_and(|old| matches!(Model::from_bytes(&old), Err(BadModel::Foreign))) {
        return Err(Error::in_file(out, "this is no model, and would be lost; name another file"));
    }
    let dataset = gather(data, settings.learner == Learner::S3vm, observer)?;
    let model =
        Model::train(&dataset, settings, &Progress(observer)).map_err(|_| super::interrupted())?;
    write_whole(out, &model.to_bytes())?;
    let count =
        |is_one: &dyn Fn(&Example) -> bool| dataset.examples.iter().filter(|it| is_one(it)).count();
    let counts = |at: usize| [true, false].map(|label| count(&|it| it.labels[at] == Some(label)));
    let relations =
        dataset.relations.iter().enumerate().map(|(at, name)| (name.clone(), counts(at)));
    Ok(Trained {
        functions: dataset.examples.len(),
        unlabelled: count(&|it| !it.has_label()),
        relations: relations.filter(|it| it.1 != [0, 0]).collect(),
    })
}

pub fn evaluate(
    data: &Data,
    settings: Settings,
    split: Split,
    observer: &dyn Observer,
) -> Result<Vec<Score>, Error> {
    let dataset = gather(data, settings.learner == Learner::S3vm, observer)?;
    let groups: BTreeSet<_> = dataset.examples.iter().map(|it| &it.group).collect();
    if matches!(split, Split::Groups) && groups.len() < 2 {
        return Err(Error::usage(
            "there is one library only; name several, or add a `library` column",
        ));
    }
    let mut scores = runsayer_graphs::evaluate(&dataset, settings, split, &Progress(observer))
        .map_err(|_| super::interrupted())?;
    scores.retain(|it| it.positives + it.negatives > 0);
    Ok(scores)
}

/// `shares` are those of the training functions that keep their labels.
pub fn compare_learners(
    data: &Data,
    Settings { kernel, seed, .. }: Settings,
    (shares, repeats): (&[f64], usize),
    observer: &dyn Observer,
) -> Result<Vec<Comparison>, Error> {
    let dataset = gather(data, false, observer)?;
    runsayer_graphs::compare_learners(&dataset, kernel, shares, repeats, seed, &Progress(observer))
        .map_err(|_| super::interrupted())
}
