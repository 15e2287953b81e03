//! `runsayer relations train` and `eval`.

use std::path::PathBuf;

use anyhow::Result;
use clap::value_parser;
use runsayer_report::relations::learning as report;
use runsayer_workflow::relations::{self, Data, Kernel, Learner, Settings, Similarity, Split};

use super::options::{AccessArgs, EffortArgs, Input};
use crate::commands::options::share;
use crate::context::{CommandContext, CommandStatus};

/// Learn a model from your own functions or graphs
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  runsayer relations train ours.jar theirs.jar --out ours.model
  runsayer relations train graphs --labels labels.csv --learner s3vm --out ours.model")]
pub struct Train {
    #[command(flatten)]
    lesson: Lesson,
    /// Where to write the model
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
}

impl Train {
    pub fn run(self, context: &CommandContext) -> Result<CommandStatus> {
        let (data, settings) = self.lesson.split();
        let trained = relations::train(&data, settings, &self.out, &context.terminal)?;
        context.print_untyped(
            || report::trained_text(&trained, &self.out),
            || report::trained_json(&trained),
        )
    }
}

/// Measure how well relations are predicted for functions that were not learned from
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  runsayer relations eval graphs --labels labels.csv
  runsayer relations eval ours.jar theirs.jar --hold-out
  runsayer relations eval ours.jar --kernel graphlet --shares 10%,30%,50%")]
pub struct Eval {
    #[command(flatten)]
    lesson: Lesson,
    /// Folds of the cross-validation
    #[arg(long, value_name = "N", default_value_t = 10, value_parser = value_parser!(u32).range(2..=100))]
    folds: u32,
    /// How often to repeat it
    #[arg(long, value_name = "N", default_value_t = 5, value_parser = value_parser!(u32).range(1..=100))]
    repeats: u32,
    /// Test on one whole source, or group of the labels, at a time
    #[arg(long, conflicts_with_all = ["folds", "repeats", "shares"])]
    hold_out: bool,
    /// Compare SVM and S3VM with these shares of the functions labelled
    #[arg(long, value_name = "SHARE,…", value_delimiter = ',', value_parser = share, conflicts_with_all = ["folds", "learner"])]
    shares: Vec<f64>,
}

impl Eval {
    pub fn run(self, context: &CommandContext) -> Result<CommandStatus> {
        let ((data, settings), terminal) = (self.lesson.split(), &context.terminal);
        let (folds, repeats) = (self.folds as usize, self.repeats as usize);
        if !self.shares.is_empty() {
            let found =
                relations::compare_learners(&data, settings, (&self.shares, repeats), terminal)?;
            return context.print_untyped(|| report::comparisons_text(&found), || &found);
        }
        let split = if self.hold_out { Split::Groups } else { Split::Folds { folds, repeats } };
        let scores = relations::evaluate(&data, settings, split, terminal)?;
        context.print_untyped(|| report::scores_text(&scores), || &scores)
    }
}

#[derive(clap::Args)]
struct Lesson {
    /// Code, as `relations check` takes it, or folders of DOT files
    #[arg(value_name = "SOURCE", required = true)]
    sources: Vec<PathBuf>,
    /// A CSV file with a row for each function and a column for each relation [default: run them]
    #[arg(long, value_name = "FILE")]
    labels: Option<PathBuf>,
    /// Only the functions that take this
    #[arg(long, value_name = "KIND", ignore_case = true)]
    input: Option<Input>,
    /// How alike two functions are
    #[arg(long, value_name = "NAME", default_value = "paths", ignore_case = true)]
    kernel: KernelName,
    /// How alike two nodes are, for the kernels but `paths`
    #[arg(long, value_name = "NAME", default_value = "thesis", ignore_case = true)]
    similarity: SimilarityName,
    /// What learns from the kernel
    #[arg(long, value_name = "NAME", default_value = "svm", ignore_case = true)]
    learner: LearnerName,
    #[command(flatten)]
    access: AccessArgs,
    #[command(flatten)]
    effort: EffortArgs,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum KernelName {
    /// Short paths of operations, in the function and those that it calls
    Paths,
    /// Random walks in control-flow graphs
    Walk,
    /// Random walks in call graphs, whose nodes are compared by `walk`
    Calls,
    /// Subgraphs of 2 to 4 nodes
    Graphlet,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum SimilarityName {
    Equal,
    Thesis,
    Kanewala,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum LearnerName {
    Svm,
    /// Also uses the functions that have no label
    S3vm,
}

impl Lesson {
    fn split(self) -> (Data, Settings) {
        let similarity = match self.similarity {
            SimilarityName::Equal => Similarity::Equal,
            SimilarityName::Thesis => Similarity::Thesis,
            SimilarityName::Kanewala => Similarity::Kanewala,
        };
        let kernel = match self.kernel {
            KernelName::Paths => Kernel::Paths,
            KernelName::Walk => Kernel::Walk(similarity),
            KernelName::Calls => Kernel::Calls(similarity),
            KernelName::Graphlet => Kernel::Graphlet(similarity),
        };
        let learner = match self.learner {
            LearnerName::Svm => Learner::Svm,
            LearnerName::S3vm => Learner::S3vm,
        };
        let Self { sources, labels, input, access, effort, .. } = self;
        let settings = Settings { kernel, learner, seed: effort.seed };
        let family = input.map(Into::into);
        (Data { sources, labels, access: access.into(), effort: effort.into(), family }, settings)
    }
}
