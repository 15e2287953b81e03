//! The options that several of the commands share.

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

use clap::builder::TypedValueParser;
use runsayer_record::Pattern;

use crate::search::function::SubjectFunction;

/// How to load the code, and which of its functions to look at.
#[derive(clap::Args)]
pub struct SubjectOptions {
    /// Only the modules, classes or functions that match; may be repeated
    #[arg(long = "in", value_name = "PATTERN")]
    within: Vec<Pattern>,
    /// The interpreter that imports Python code
    #[arg(long, value_name = "PROGRAM", default_value = "python3")]
    pub python: OsString,
    /// The jars that JVM code depends on
    #[arg(long, value_name = "JAR:…", value_delimiter = ':')]
    pub classpath: Vec<PathBuf>,
    /// Let the functions change files and use the network
    #[arg(long)]
    pub unconfined: bool,
}

impl SubjectOptions {
    pub fn includes(&self, function: &str) -> bool {
        self.within.is_empty() || self.within.iter().any(|pattern| pattern.matches(function))
    }
}

/// How hard to look for a counterexample.
#[derive(clap::Args)]
pub struct SearchOptions {
    /// Inputs to try for each relation
    #[arg(long, value_name = "N", default_value_t = 100, value_parser = between(1, 100_000))]
    pub trials: usize,
    /// The longest sequence; a matrix has up to half as many rows and columns
    #[arg(long, value_name = "N", default_value_t = 10, value_parser = between(3, 200))]
    pub size: usize,
    /// How far two numbers may differ: relative above 1, absolute below
    #[arg(long, value_name = "X", default_value = "1e-6", value_parser = fraction)]
    pub tolerance: f64,
    /// How long one call may take
    #[arg(long, value_name = "SECONDS", default_value = "2", value_parser = seconds)]
    pub timeout: Duration,
    /// The random seed, for the inputs and any folds
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub seed: u64,
}

impl SearchOptions {
    /// 32-bit floats need a wider one.
    pub fn tolerance_for(&self, function: &SubjectFunction) -> f64 {
        if function.is_single_precision { self.tolerance.max(1e-3) } else { self.tolerance }
    }

    /// A name gets the same numbers whatever else is checked.
    pub fn random(&self, name: &str) -> fastrand::Rng {
        let mix = |seed, byte| fastrand::Rng::with_seed(seed ^ u64::from(byte)).u64(..);
        fastrand::Rng::with_seed(name.bytes().fold(self.seed, mix))
    }
}

pub fn between(least: i64, most: i64) -> impl TypedValueParser<Value = usize> {
    clap::value_parser!(u32).range(least..=most).map(|number| number as usize)
}

pub fn fraction(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|n| (0.0..=1.0).contains(n)).ok_or("give a number from 0 to 1")
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let time = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    time.filter(|time| !time.is_zero()).ok_or("give a number of seconds above 0")
}
