//! Times a training step, for `bench/neural_speed.py`.
//!
//! Usage: step FOLDER RUNS STEPS. It reads the runs' words from FOLDER/words, and writes the first
//! weights and their gradient beside them. Even runs fail, and odd ones pass.

use std::path::Path;
use std::time::Instant;
use std::{env, fs};

use runsayer_neural::{
    BitVector, CallSequence, EncodedCall, NameVocabulary, Network, NetworkDesign, NetworkSettings,
    NetworkTrainer,
};
use runsayer_trace::Verdict;

const NAMES: u64 = 100;
/// A call has so many words: a caller, a callee, eight of arguments and four of a result.
const WORDS: usize = 14;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let [_, folder, runs, steps] = &env::args().collect::<Vec<_>>()[..] else {
        return Err("usage: step FOLDER RUNS STEPS".into());
    };
    let (folder, runs) = (Path::new(folder), runs.parse::<usize>()?);
    let bytes = fs::read(folder.join("words"))?;
    let words: Vec<_> =
        bytes.as_chunks().0.iter().map(|&bytes| u64::from_le_bytes(bytes)).collect();
    let name = |word: u64| format!("{:03}", word % NAMES);
    let line = |words: &[u64]| EncodedCall {
        caller: name(words[0]).into(),
        callee: name(words[1]).into(),
        arguments: words[2..10].iter().copied().map(BitVector::Bits).collect(),
        result: words[10..].iter().copied().map(BitVector::Bits).collect(),
        ..EncodedCall::default()
    };
    let run = |words: &[u64]| CallSequence(words.chunks(WORDS).map(line).collect());
    let runs: Vec<_> = words.chunks(words.len() / runs).map(run).collect();
    let batch: Vec<_> =
        runs.iter().zip([Verdict::Fail, Verdict::Pass].into_iter().cycle()).collect();

    let vocabulary =
        NameVocabulary::from_names((0..NAMES).map(name).collect()).ok_or("bad names")?;
    let network = Network::new(NetworkSettings::new(NetworkDesign::Tuned), vocabulary, 0);
    let mut trainer = NetworkTrainer::new(network, 1e-4);
    fs::write(folder.join("weights.safetensors"), trainer.network.to_safetensors())?;
    trainer.differentiate(&batch);
    fs::write(folder.join("gradient.safetensors"), trainer.gradient_as_safetensors())?;
    for _ in 0..steps.parse()? {
        let began = Instant::now();
        trainer.step(&batch);
        println!("{}", began.elapsed().as_secs_f64());
    }
    Ok(())
}
