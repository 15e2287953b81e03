//! Training, predicting, the model's file, and cross-validation.

use super::{KERNELS, chain, program};
use crate::dataset::{LabelledFunction, RelationDataset};
use crate::evaluation::{CrossValidation, compare_learners, evaluate};
use crate::graph::FunctionGraphs;
use crate::hash;
use crate::model::{BadModel, RelationModel};
use crate::progress::{StepProgress, WorkStopped};
use crate::training::{SvmKind, SvmSettings};

/// Functions in three libraries. `ordered` holds where a product comes before a difference, which
/// neither size nor a count of labels can tell. `chance` is noise, and `always` always holds.
fn dataset(count: u64) -> RelationDataset {
    let example = |number: u64| {
        let draw = |what| hash::extend(number, what) as usize;
        let filler = |what| ["load", "store", "if<", "+", "sqrt", ""][draw(what) % 6];
        let is_ordered = number.is_multiple_of(2);
        let core = if is_ordered { "load * - store" } else { "load - * store" };
        let labels = ["start", filler(1), filler(2), core, filler(3), "return"].join(" ");
        LabelledFunction {
            function: FunctionGraphs::new("", chain(&labels)),
            group: Some(format!("library {}", number % 3)),
            labels: vec![Some(is_ordered), Some(draw(4) % 2 == 0), Some(true), None],
        }
    };
    let relations = ["ordered", "chance", "always", "unknown"].map(str::to_owned).to_vec();
    RelationDataset { relations, examples: (0..count).map(example).collect() }
}

fn trained(dataset: &RelationDataset, settings: SvmSettings) -> RelationModel {
    RelationModel::train(dataset, settings, &()).unwrap()
}

/// For a function that is ordered, and for one that is not.
fn probabilities(model: &RelationModel, relation: &str) -> [f64; 2] {
    let functions =
        ["* -", "- *"].map(|core| chain(&format!("start abs load {core} store return")));
    let predicted =
        model.predict(&functions.map(|graph| FunctionGraphs::new("", graph)), &[relation], &());
    [0, 1].map(|function| predicted.as_ref().unwrap()[function][0].unwrap())
}

#[test]
fn every_kernel_and_learner_finds_a_pattern_and_doubts_noise() {
    let mut dataset = dataset(90);
    dataset.examples[60..].iter_mut().for_each(|example| example.labels.clear());
    for kernel in KERNELS {
        for learner in [SvmKind::Svm, SvmKind::S3vm] {
            let settings = SvmSettings { kernel, learner, ..SvmSettings::default() };
            let model = trained(&dataset, settings);
            let [yes, no] = probabilities(&model, "ordered");
            assert!(yes > 0.8 && no < 0.2, "{settings:?}: {yes} and {no}");
            let noise = probabilities(&model, "chance");
            assert!(noise.iter().all(|p| (0.2..0.8).contains(p)), "{settings:?}: {noise:?}");
        }
    }
}

#[test]
fn a_relation_of_one_class_is_as_sure_as_its_examples_are_many() {
    for (count, expected) in [(1, 2.0 / 3.0), (18, 0.95)] {
        let model = trained(&dataset(count), SvmSettings::default());
        assert!((probabilities(&model, "always")[0] - expected).abs() < 1e-9);
    }
}

#[test]
fn a_relation_without_labels_has_no_probability() {
    for (count, known) in [(0, 0), (6, 3)] {
        let model = trained(&dataset(count), SvmSettings::default());
        assert_eq!(model.relations().count(), known);
        let predicted = model.predict(&[FunctionGraphs::new("", chain("+"))], &["unknown"], &());
        assert_eq!(predicted, Ok(vec![vec![None]]));
    }
}

#[test]
fn what_holds_in_only_one_library_is_not_trusted() {
    let mut dataset = dataset(60);
    for example in &mut dataset.examples {
        example.group = example.labels[0].map(|is_ordered| is_ordered.to_string());
    }
    assert_eq!(probabilities(&trained(&dataset, SvmSettings::default()), "ordered"), [0.5, 0.5]);
}

#[test]
fn callees_are_learnt_from_and_saved() {
    let program = program(&[("call a", "+"), ("call b", "odd"), ("+", ""), ("odd", "")]);
    let functions = ["call a", "call b"].map(|key| program.function(key).unwrap());
    let example = |at: usize| LabelledFunction {
        function: functions[at % 2].clone(),
        group: None,
        labels: vec![Some(at.is_multiple_of(2))],
    };
    let examples = (0..40).map(example).collect();
    let dataset = RelationDataset { relations: vec!["adds".into()], examples };
    let model = trained(&dataset, SvmSettings::default());
    let read = RelationModel::from_bytes(&model.to_bytes()).unwrap();
    let predicted = read.predict(&functions, &["adds"], &()).unwrap();
    assert!(predicted[0][0] > Some(0.9) && predicted[1][0] < Some(0.1), "{predicted:?}");
}

#[test]
fn training_gives_the_same_file_each_time_and_it_reads_back() {
    let [model, again] = [(); 2].map(|()| trained(&dataset(30), SvmSettings::default()));
    assert_eq!(model.to_bytes(), again.to_bytes());
    let read = RelationModel::from_bytes(&model.to_bytes()).unwrap();
    assert_eq!(probabilities(&read, "ordered"), probabilities(&model, "ordered"));
}

#[test]
fn a_damaged_file_is_refused() {
    let mut model = trained(&dataset(6), SvmSettings::default());
    let bytes = model.to_bytes();
    for at in 0..bytes.len() {
        assert!(RelationModel::from_bytes(&bytes[..at]).is_err());
        let mut changed = bytes.clone();
        changed[at] ^= 0xff;
        let read = RelationModel::from_bytes(&changed).ok();
        assert!(read.is_none_or(|read| read.to_bytes() == bytes));
    }
    assert_eq!(RelationModel::from_bytes(b"{}").err(), Some(BadModel::Foreign));
    let older = RelationModel::from_bytes(b"runsayer relations model 0\n");
    assert_eq!(older.err(), Some(BadModel::OtherVersion));
    model.functions.pop();
    assert_eq!(RelationModel::from_bytes(&model.to_bytes()).err(), Some(BadModel::Damaged));
}

#[test]
fn training_can_be_stopped() {
    struct AlwaysStopped;
    impl StepProgress for AlwaysStopped {
        fn start(&self, _: &'static str, _: usize) {}

        fn advance(&self) {}

        fn is_stopped(&self) -> bool {
            true
        }
    }
    let model = RelationModel::train(&dataset(6), SvmSettings::default(), &AlwaysStopped);
    assert_eq!(model.err(), Some(WorkStopped));
}

const FOLDS: CrossValidation = CrossValidation::Folds { folds: 5, repeats: 2 };

#[test]
fn a_pattern_beats_the_baselines_and_noise_scores_as_chance() {
    for split in [FOLDS, CrossValidation::Groups] {
        let scores = evaluate(&dataset(90), SvmSettings::default(), split, &()).unwrap();
        let [ordered, chance] = [0, 1].map(|relation| scores[relation].auc.unwrap());
        assert!(ordered.model > 0.99 && ordered.size < 0.7 && ordered.labels < 0.7, "{ordered:?}");
        assert!(chance.model < 0.65, "{chance:?}");
        assert_eq!(scores[0].groups.len(), if split == FOLDS { 0 } else { 3 });
        assert_eq!((scores[2].positives, scores[2].negatives, scores[2].auc), (90, 0, None));
        assert_eq!((scores[3].positives, scores[3].negatives, scores[3].auc), (0, 0, None));
    }
}

#[test]
fn a_score_needs_two_of_each_class() {
    for count in 0..6 {
        let scores = evaluate(&dataset(count), SvmSettings::default(), FOLDS, &()).unwrap();
        assert_eq!(scores[0].auc.is_some(), count >= 4);
    }
}

#[test]
fn the_folds_depend_on_the_seed_alone() {
    let with =
        |seed| evaluate(&dataset(30), SvmSettings { seed, ..SvmSettings::default() }, FOLDS, &());
    assert_eq!(with(1), with(1));
    assert_ne!(with(1), with(2));
}

#[test]
fn the_learners_are_compared_at_each_share_where_there_are_both_classes() {
    let rows = compare_learners(&dataset(60), SvmSettings::default(), &[0.1, 0.5], 4, &()).unwrap();
    let cases: Vec<_> = rows.iter().map(|row| (row.relation.as_str(), row.share)).collect();
    assert_eq!(cases, [("ordered", 0.1), ("ordered", 0.5), ("chance", 0.1), ("chance", 0.5)]);
    assert!(rows[1].svm > 0.95 && rows[1].s3vm > 0.95, "{rows:?}");
}
