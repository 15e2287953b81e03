//! `runsayer triage`.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::{Result, bail};
use runsayer_analysis::oracle;
use runsayer_files::text::share;
use runsayer_learn::Linkage;
use runsayer_report::triage as report;
use runsayer_report::triage::TriageGoal;
use runsayer_workflow::triage;

use super::options::LearningArgs;
use crate::context::{CommandContext, CommandStatus};

/// Group the runs, and order them so that a failure comes early
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  runsayer triage
  runsayer triage --like 0007.json
  runsayer triage --failing
  runsayer triage --method tokens --linkage complete --clusters 20%

It needs no label. With --json it lists every run, in the order to look at them.")]
pub struct TriageCommand {
    /// List every group
    #[arg(long)]
    all: bool,
    /// List the runs that are most like this one
    #[arg(long, value_name = "RUN", conflicts_with_all = ["failing", "method"], allow_hyphen_values = true)]
    like: Option<String>,
    /// How many runs --like lists [default: 10]
    #[arg(long, value_name = "N", requires = "like")]
    count: Option<NonZeroUsize>,
    /// Split the runs that fail, by their label or else the oracle, into likely distinct bugs
    #[arg(long, conflicts_with = "method")]
    failing: bool,
    /// An oracle file for --failing [default: the store's own oracle, if it has one]
    #[arg(long, value_name = "FILE", requires = "failing")]
    oracle: Option<PathBuf>,
    /// How runs are grouped [default: facts; tokens with --linkage or --clusters]
    #[arg(long, value_name = "NAME", ignore_case = true)]
    method: Option<TriageMethod>,
    /// For tokens: the linkage, which measures the distance between two clusters [default: average]
    #[arg(long, value_name = "NAME", ignore_case = true, conflicts_with_all = ["like", "failing"])]
    linkage: Option<LinkageName>,
    /// For tokens: the number of clusters, as a share of the runs [default: 15%]
    #[arg(long, value_name = "SHARE", value_parser = share, conflicts_with_all = ["like", "failing"])]
    clusters: Option<f64>,
    #[command(flatten)]
    learning: LearningArgs,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum TriageMethod {
    /// By what the runs did, and by their inputs and outputs
    Facts,
    /// Almaghairbe and Roper's: cluster the tokens of inputs and outputs, and flag small clusters
    Tokens,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum LinkageName {
    Single,
    Average,
    Complete,
}

impl TriageCommand {
    pub fn run(self, context: &CommandContext) -> Result<CommandStatus> {
        let (hints, store) = (self.learning.hints(context)?, context.open_store()?);
        let (seed, terminal) = (self.learning.seed, &context.terminal);
        if let Some(name) = &self.like {
            let count =
                self.count.map_or(if self.all { usize::MAX } else { 10 }, NonZeroUsize::get);
            let runs = triage::like(&store, name, count, &hints, terminal)?;
            return context.print(|| report::like_text(&runs, name), || report::like_json(&runs));
        }
        let has_token_options = self.linkage.is_some() || self.clusters.is_some();
        let (goal, triage) = match (self.method, has_token_options) {
            _ if self.failing => {
                let oracle = oracle::load_if_any(self.oracle.as_deref(), &context.store)?;
                let triage = triage::failing(&store, oracle.as_ref(), &hints, seed, terminal)?;
                (TriageGoal::SeparateBugs, triage)
            }
            (None | Some(TriageMethod::Facts), false) => {
                (TriageGoal::FindFailures, triage::by_facts(&store, &hints, seed, terminal)?)
            }
            (Some(TriageMethod::Facts), true) => {
                bail!("--linkage and --clusters belong to --method tokens; drop them, or --method")
            }
            (None | Some(TriageMethod::Tokens), _) => {
                let linkage = match self.linkage {
                    Some(LinkageName::Single) => Linkage::Single,
                    Some(LinkageName::Average) | None => Linkage::Average,
                    Some(LinkageName::Complete) => Linkage::Complete,
                };
                let share = self.clusters.unwrap_or(0.15);
                (TriageGoal::FlagSmallGroups, triage::by_tokens(&store, linkage, share, terminal)?)
            }
        };
        let text = || report::text(&triage, goal, self.all, &context.tool);
        context.print(text, || report::json(&triage))
    }
}
