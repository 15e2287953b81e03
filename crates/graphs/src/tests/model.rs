//! Training, predicting, and the model's file.

use super::{KERNELS, chain, dataset, program};
use crate::*;

fn trained(dataset: &Dataset, settings: Settings) -> Model {
    Model::train(dataset, settings, &()).unwrap()
}

/// For a function that is ordered, and for one that is not.
fn probabilities(model: &Model, relation: &str) -> [f64; 2] {
    let functions =
        ["* -", "- *"].map(|core| chain(&format!("start abs load {core} store return")));
    let predicted = model.predict(&functions.map(|it| Function::new("", it)), &[relation], &());
    [0, 1].map(|function| predicted.as_ref().unwrap()[function][0].unwrap())
}

#[test]
fn every_kernel_and_learner_finds_a_pattern_and_doubts_noise() {
    let mut dataset = dataset(90);
    dataset.examples[60..].iter_mut().for_each(|example| example.labels.clear());
    for kernel in KERNELS {
        for learner in [Learner::Svm, Learner::S3vm] {
            let settings = Settings { kernel, learner, ..Settings::default() };
            let model = trained(&dataset, settings);
            let [yes, no] = probabilities(&model, "ordered");
            assert!(yes > 0.8 && no < 0.2, "{settings:?}: {yes} and {no}");
            let noise = probabilities(&model, "chance");
            assert!(noise.iter().all(|it| (0.2..0.8).contains(it)), "{settings:?}: {noise:?}");
        }
    }
}

#[test]
fn a_relation_of_one_class_is_as_sure_as_its_examples_are_many() {
    for (count, expected) in [(1, 2.0 / 3.0), (18, 0.95)] {
        let model = trained(&dataset(count), Settings::default());
        assert!((probabilities(&model, "always")[0] - expected).abs() < 1e-9);
    }
}

#[test]
fn a_relation_without_labels_has_no_probability() {
    for (count, known) in [(0, 0), (6, 3)] {
        let model = trained(&dataset(count), Settings::default());
        assert_eq!(model.relations().count(), known);
        let predicted = model.predict(&[Function::new("", chain("+"))], &["unknown"], &());
        assert_eq!(predicted, Ok(vec![vec![None]]));
    }
}

#[test]
fn what_holds_in_only_one_library_is_not_trusted() {
    let mut dataset = dataset(60);
    for example in &mut dataset.examples {
        example.group = example.labels[0].map(|is_ordered| is_ordered.to_string());
    }
    assert_eq!(probabilities(&trained(&dataset, Settings::default()), "ordered"), [0.5, 0.5]);
}

#[test]
fn callees_are_learnt_from_and_saved() {
    let program = program(&[("call a", "+"), ("call b", "odd"), ("+", ""), ("odd", "")]);
    let functions = ["call a", "call b"].map(|key| program.function(key).unwrap());
    let example = |at: usize| Example {
        function: functions[at % 2].clone(),
        group: None,
        labels: vec![Some(at.is_multiple_of(2))],
    };
    let examples = (0..40).map(example).collect();
    let model = trained(&Dataset { relations: vec!["adds".into()], examples }, Settings::default());
    let read = Model::from_bytes(&model.to_bytes()).unwrap();
    let predicted = read.predict(&functions, &["adds"], &()).unwrap();
    assert!(predicted[0][0] > Some(0.9) && predicted[1][0] < Some(0.1), "{predicted:?}");
}

#[test]
fn training_gives_the_same_file_each_time_and_it_reads_back() {
    let [model, again] = [(); 2].map(|()| trained(&dataset(30), Settings::default()));
    assert_eq!(model.to_bytes(), again.to_bytes());
    let read = Model::from_bytes(&model.to_bytes()).unwrap();
    assert_eq!(probabilities(&read, "ordered"), probabilities(&model, "ordered"));
}

#[test]
fn a_damaged_file_is_refused() {
    let mut model = trained(&dataset(6), Settings::default());
    let bytes = model.to_bytes();
    for at in 0..bytes.len() {
        assert!(Model::from_bytes(&bytes[..at]).is_err());
        let mut changed = bytes.clone();
        changed[at] ^= 0xff;
        assert!(Model::from_bytes(&changed).ok().is_none_or(|read| read.to_bytes() == bytes));
    }
    assert_eq!(Model::from_bytes(b"{}").err(), Some(BadModel::Foreign));
    let older = Model::from_bytes(b"runsayer relations model 0\n");
    assert_eq!(older.err(), Some(BadModel::OtherVersion));
    model.functions.pop();
    assert_eq!(Model::from_bytes(&model.to_bytes()).err(), Some(BadModel::Damaged));
}

#[test]
fn training_can_be_stopped() {
    struct Impatient;
    impl Progress for Impatient {
        fn start(&self, _: &'static str, _: usize) {}

        fn advance(&self) {}

        fn is_stopped(&self) -> bool {
            true
        }
    }
    assert_eq!(Model::train(&dataset(6), Settings::default(), &Impatient).err(), Some(Stopped));
}
