//! `runsayer triage`.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::{Result, bail};
use runsayer_analysis::oracle;
use runsayer_report::triage as report;
use runsayer_report::triage::Aim;
use runsayer_workflow::triage;

use super::learning::LearningArgs;
use super::shares::share;
use crate::{Context, Status};

/// Group the runs, and order them so that a failure comes early
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  runsayer triage
  runsayer triage --like 0007.json
  runsayer triage --failing
  runsayer triage --method tokens --linkage complete --clusters 20%

It needs no label. With --json it lists every run, in the order to look at them.")]
pub struct Triage {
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
    method: Option<Method>,
    /// For tokens: which distance between two clusters counts [default: average]
    #[arg(long, value_name = "NAME", ignore_case = true, conflicts_with_all = ["like", "failing"])]
    linkage: Option<Linkage>,
    /// For tokens: the number of clusters, as a share of the runs [default: 15%]
    #[arg(long, value_name = "SHARE", value_parser = share, conflicts_with_all = ["like", "failing"])]
    clusters: Option<f64>,
    #[command(flatten)]
    learning: LearningArgs,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Method {
    /// By what the runs did, and by their inputs and outputs
    Facts,
    /// Almaghairbe and Roper's: cluster the tokens of inputs and outputs, and flag small clusters
    Tokens,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Linkage {
    Single,
    Average,
    Complete,
}

impl Triage {
    pub fn run(self, context: &Context) -> Result<Status> {
        let (hints, store) = (self.learning.hints(context)?, context.open_store()?);
        let (seed, terminal) = (self.learning.seed, &context.terminal);
        if let Some(name) = &self.like {
            let count =
                self.count.map_or(if self.all { usize::MAX } else { 10 }, NonZeroUsize::get);
            let runs = triage::like(&store, name, count, &hints, terminal)?;
            return context.print(|| report::like_text(&runs, name), || report::like_json(&runs));
        }
        let (aim, triage) = match (self.method, self.linkage.is_some() || self.clusters.is_some()) {
            _ if self.failing => {
                let oracle = oracle::load_if_any(self.oracle.as_deref(), &context.store)?;
                (Aim::Sorting, triage::failing(&store, oracle.as_ref(), &hints, seed, terminal)?)
            }
            (None | Some(Method::Facts), false) => {
                (Aim::Finding, triage::by_facts(&store, &hints, seed, terminal)?)
            }
            (Some(Method::Facts), true) => {
                bail!("--linkage and --clusters belong to --method tokens; drop them, or --method")
            }
            (None | Some(Method::Tokens), _) => {
                let linkage = match self.linkage {
                    Some(Linkage::Single) => runsayer_learn::Linkage::Single,
                    Some(Linkage::Average) | None => runsayer_learn::Linkage::Average,
                    Some(Linkage::Complete) => runsayer_learn::Linkage::Complete,
                };
                let share = self.clusters.unwrap_or(0.15);
                (Aim::Flagging, triage::by_tokens(&store, linkage, share, terminal)?)
            }
        };
        context
            .print(|| report::text(&triage, aim, self.all, &context.tool), || report::json(&triage))
    }
}
