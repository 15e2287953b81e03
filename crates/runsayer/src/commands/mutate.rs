//! `runsayer mutate`.

use anyhow::Result;
use clap::value_parser;
use runsayer_report::mutate as report;
use runsayer_trace::OperatorKind;
use runsayer_workflow::mutate::{MutateOptions, Pattern, mutate};

use super::options::one_of;
use super::record::RecordArgs;
use crate::context::{CommandContext, CommandStatus};

/// Seed faults in the program, to get failing runs without labelling any
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  runsayer mutate
  runsayer mutate --count 50 --in shop.pricing --operators relational,logical -- pytest
  runsayer build --mutants -- make -B && runsayer mutate --inputs corpus -- ./shop @@

With no command or inputs, it repeats the store's latest recording. Your files, runs and labels stay
as they are, and these mutants replace the earlier ones. Mutants are confined: they change no file
of yours, and reach no network.")]
pub struct MutateCommand {
    /// How many faults to seed, one at a time
    #[arg(long, value_name = "N", default_value_t = 30, value_parser = value_parser!(u32).range(1..))]
    count: u32,
    /// The maximum number of runs for each fault, out of those that reach it
    #[arg(long, value_name = "N", default_value_t = 20, value_parser = value_parser!(u32).range(1..))]
    runs: u32,
    /// Run every input or test for each fault, whether it reaches it or not
    #[arg(long, conflicts_with = "runs")]
    every_run: bool,
    /// The kinds of operator to replace [default: all]
    #[arg(long, value_name = "KIND,…", value_delimiter = ',', ignore_case = true)]
    #[arg(value_parser = one_of(&KINDS, OperatorKind::name))]
    operators: Vec<OperatorKind>,
    /// Seed faults only in the modules, classes or functions that match; may be repeated
    #[arg(long = "in", value_name = "PATTERN")]
    within: Vec<Pattern>,
    /// The random seed, which picks the faults and the runs
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    #[command(flatten, next_help_heading = "Recording")]
    recording: RecordArgs,
}

const KINDS: [OperatorKind; 5] = [
    OperatorKind::Arithmetic,
    OperatorKind::Logical,
    OperatorKind::Bitwise,
    OperatorKind::Assignment,
    OperatorKind::Relational,
];

impl MutateCommand {
    pub fn run(self, context: &CommandContext) -> Result<CommandStatus> {
        let request = MutateOptions {
            flags: self.recording.options(),
            working_folder: context.working_folder.clone(),
            count: self.count as usize,
            runs: (!self.every_run).then_some(self.runs as usize),
            kinds: self.operators,
            within: self.within,
            seed: self.seed,
        };
        let seeded = mutate(&request, &context.store, &context.terminal)?;
        context.print(|| report::text(&seeded, &context.tool), || report::json(&seeded))
    }
}
