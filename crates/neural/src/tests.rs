//! Gradients, learning and saved weights.

use proptest::prelude::*;
use runsayer_trace::{Digest, Ending, Value, Verdict};

use crate::*;

fn small(design: NetworkDesign) -> NetworkSettings {
    NetworkSettings {
        value_size: 5,
        trace_size: 6,
        layers: vec![7, 4],
        ..NetworkSettings::new(design)
    }
}

/// Few names and words, so that runs share values, calls and prefixes.
fn run(seed: u64, length: u64) -> CallSequence {
    let draw = |at: u64, of: u64| Digest::of_parts([seed, at].map(u64::to_le_bytes)).0 % of;
    let words =
        |at| (0..draw(at, 4)).map(|nth| BitVector::Bits(draw(at + nth + 1, 3) * 0x135)).collect();
    let call = |at: u64| EncodedCall {
        caller: ["", "f"][draw(20 * at, 2) as usize].into(),
        callee: ["f", "g", "h"][draw(20 * at + 1, 3) as usize].into(),
        arguments: words(20 * at + 2),
        result: words(20 * at + 10),
        ..EncodedCall::default()
    };
    CallSequence((0..length).map(call).collect())
}

#[test]
fn the_gradient_of_every_tensor_is_that_of_finite_differences() {
    let runs = [run(1, 5), run(1, 3), run(2, 6), run(3, 0), run(4, 1)];
    let batch: Vec<_> =
        runs.iter().zip([Verdict::Fail, Verdict::Pass].into_iter().cycle()).collect();
    for design in [NetworkDesign::Paper, NetworkDesign::Tuned] {
        let mut network = Network::new(small(design), NameVocabulary::of(&runs, 4), 7);
        // From weak weights, a small step would change which output is the highest.
        network.weights.randomise(NetworkDesign::Paper, 7);
        // At exactly zero, as for the empty run, a rectifier has no slope to compare with.
        network.weights.layers.iter_mut().for_each(|layer| layer.bias.cells.fill(0.1));
        let mut trainer = NetworkTrainer::new(network.clone(), 0.1);
        trainer.differentiate(&batch);
        for (at, (name, gradient)) in trainer.gradient.tensors_mut().into_iter().enumerate() {
            let largest = gradient.cells.iter().fold(0.0, |most, slope| slope.abs().max(most));
            assert!(largest > 0.0, "{name}");
            let step = (3e-5 / largest).clamp(2e-3, 5e-2);
            for cell in (0..gradient.cells.len()).filter(|&cell| cell < 300) {
                let loss = |shift: f32| {
                    let mut network = network.clone();
                    network.weights.tensors_mut()[at].1.cells[cell] += shift;
                    NetworkTrainer::new(network, 0.1).differentiate(&batch)
                };
                let slope = |from: f32, to: f32| (loss(to) - loss(from)) as f32 / (to - from);
                let own = gradient.cells[cell];
                // Where a rectifier bends within the step, only the other side has the slope.
                let spans = [(-step, step), (-step, 0.0), (0.0, step)];
                assert!(
                    spans.iter().any(|&(from, to)| (slope(from, to) - own).abs() < 0.02 * largest),
                    "{design:?} {name}[{cell}]: {own}, not {}",
                    slope(-step, step)
                );
            }
        }
    }
}

#[test]
fn a_run_gets_the_same_answer_alone_as_among_others() {
    let runs: Vec<_> = (0..40).map(|seed| run(seed % 25, seed)).collect();
    let network = Network::new(small(NetworkDesign::Tuned), NameVocabulary::of(&runs, 2), 0);
    for (run, together) in runs.iter().zip(network.p_fail(&Vec::from_iter(&runs))) {
        assert!((network.p_fail(&[run])[0] - together).abs() < 1e-5);
    }
}

#[test]
fn both_designs_learn_a_rare_class_from_one_call_and_point_at_it() {
    let example = |seed: u64| {
        let (mut calls, fails) = (run(seed, 6), seed.is_multiple_of(8));
        calls.0[4].result = vec![BitVector::Bits(if fails { u64::MAX } else { 1 })];
        (calls, if fails { Verdict::Fail } else { Verdict::Pass })
    };
    let [seen, unseen] = [0..80, 80..120].map(|seeds| seeds.map(example).collect::<Vec<_>>());
    let seen: Vec<_> = seen.iter().map(|(calls, verdict)| (calls, *verdict)).collect();
    for design in [NetworkDesign::Paper, NetworkDesign::Tuned] {
        let settings = NetworkSettings { trace_size: 16, layers: vec![16], ..small(design) };
        let schedule = TrainingSchedule { rate: 0.01, ..TrainingSchedule::new(design) };
        let (network, fit) = Network::train(&seen, (&settings, &schedule), 0, || true).unwrap();
        assert!(fit.epochs < schedule.epochs, "{fit:?}");
        for (calls, truth) in &unseen {
            assert_eq!(network.p_fail(&[calls])[0] > 0.5, *truth == Verdict::Fail, "{design:?}");
        }
        let influences = network.influences(&unseen[0].0);
        assert!(influences.iter().all(|&influence| influence <= influences[4]), "{influences:?}");
        assert!(Network::train(&seen, (&settings, &schedule), 0, || false).is_none());
    }
}

#[test]
fn an_exception_is_another_result_than_the_same_value_returned() {
    let value = Value::Object { type_name: "KeyError".into(), fields: Vec::new() };
    for design in [NetworkDesign::Paper, NetworkDesign::Tuned] {
        let [raised, returned] = [Ending::Raised(&value), Ending::Returned(&value)];
        assert_ne!(BitVector::of_ending(raised, design), BitVector::of_ending(returned, design));
    }
}

#[test]
fn pooling_averages_each_bit() {
    let means =
        BitVector::means(&[&[BitVector::Bits(0b11), BitVector::Bits(1)], &[BitVector::Bits(0b01)]]);
    let halves =
        |word: &BitVector| word.levels().map(|level| (2.0 * level).round() as u8)[..3].to_vec();
    assert_eq!(means.iter().map(halves).collect::<Vec<_>>(), [[2, 1, 0], [1, 0, 0]]);
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(200))]

    #[test]
    fn saved_weights_come_back_and_damaged_ones_still_give_a_number_or_an_error(
        place: prop::sample::Index,
        byte: u8,
    ) {
        let (calls, settings) = (run(0, 4), small(NetworkDesign::Tuned));
        let network = Network::new(settings.clone(), NameVocabulary::of([&calls], 1), 0);
        let read = |bytes: &[u8]| Network::from_safetensors(bytes, settings.clone(), network.vocabulary.clone());
        let mut bytes = network.to_safetensors();
        prop_assert_eq!(&read(&bytes).unwrap(), &network);
        let at = place.index(bytes.len());
        prop_assert!(read(&bytes[..at]).is_err());
        bytes[at] = byte;
        prop_assert!(read(&bytes).ok().is_none_or(|damaged| damaged.p_fail(&[&calls])[0].is_finite()));
    }
}
