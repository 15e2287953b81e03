//! The options that several of the `relations` commands share.

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

use clap::value_parser;
use runsayer_workflow::relations::{Access, Effort, Family, Pattern, Search};

#[derive(clap::Args)]
pub struct AccessArgs {
    /// Only the modules, classes or functions that match; may be repeated
    #[arg(long = "in", value_name = "PATTERN")]
    within: Vec<Pattern>,
    /// The interpreter that imports Python code
    #[arg(long, value_name = "PROGRAM", default_value = "python3")]
    python: OsString,
    /// The jars that JVM code depends on
    #[arg(long, value_name = "JAR:…", value_delimiter = ':')]
    classpath: Vec<PathBuf>,
    /// Let the functions change files and use the network, whatever their arguments
    #[arg(long)]
    unconfined: bool,
}

impl From<AccessArgs> for Access {
    fn from(AccessArgs { within, python, classpath, unconfined }: AccessArgs) -> Self {
        Self { python, classpath, within, unconfined }
    }
}

#[derive(clap::Args)]
pub struct EffortArgs {
    /// Inputs to try for each relation
    #[arg(long, value_name = "N", default_value_t = 100, value_parser = value_parser!(u32).range(1..=100_000))]
    trials: u32,
    /// The longest sequence; a matrix has up to half as many rows and columns
    #[arg(long, value_name = "N", default_value_t = 10, value_parser = value_parser!(u32).range(3..=200))]
    size: u32,
    /// How far two numbers may differ: relative above 1, absolute below
    #[arg(long, value_name = "X", default_value = "1e-6", value_parser = fraction)]
    tolerance: f64,
    /// How long one call may take
    #[arg(long, value_name = "SECONDS", default_value = "2", value_parser = seconds)]
    timeout: Duration,
    /// Decides the inputs, and any folds
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub seed: u64,
}

impl From<EffortArgs> for Effort {
    fn from(EffortArgs { trials, size, tolerance, timeout, seed }: EffortArgs) -> Self {
        Self {
            search: Search { trials: trials as usize, size: size as usize, tolerance, seed },
            timeout,
        }
    }
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Input {
    Sequence,
    Matrix,
}

impl From<Input> for Family {
    fn from(input: Input) -> Self {
        match input {
            Input::Sequence => Self::Sequence,
            Input::Matrix => Self::Matrix,
        }
    }
}

pub fn fraction(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|it| (0.0..=1.0).contains(it)).ok_or("give a number from 0 to 1")
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let time = text.parse().ok().and_then(|it| Duration::try_from_secs_f64(it).ok());
    time.filter(|it| !it.is_zero()).ok_or("give a number of seconds above 0")
}
