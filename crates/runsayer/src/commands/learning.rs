//! The options that every command which learns has.

use runsayer_analysis::{Hints, learner};
use runsayer_job::Error;

use super::network::NetworkArgs;
use super::shares::share;
use crate::Context;

#[derive(clap::Args)]
#[command(next_help_heading = "Learning")]
pub struct LearningArgs {
    /// Leave out facts with this regex in their sentence, family, FILE:LINE or function; may be repeated
    #[arg(long, value_name = "PATTERN")]
    ignore: Vec<String>,
    /// A fact of your own: input:REGEX, output:REGEX or command:CMD; may be repeated
    #[arg(long, value_name = "FACT")]
    fact: Vec<String>,
    /// Decides what is left to chance
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub seed: u64,
}

impl LearningArgs {
    pub fn names_facts(&self) -> bool {
        !(self.ignore.is_empty() && self.fact.is_empty())
    }

    /// Joins these with `runsayer.toml`.
    pub fn hints(&self, context: &Context) -> Result<Hints, Error> {
        Hints::new(&self.ignore, &self.fact, &context.working_folder)
    }
}

/// The choice of a learner.
#[derive(clap::Args)]
pub struct LearnerArgs {
    /// The kind of oracle
    #[arg(long, value_name = "NAME", default_value = "rules", ignore_case = true)]
    learner: Learner,
    /// For novelty: the share of passing runs that it may flag [default: 5%]
    #[arg(long, value_name = "SHARE", value_parser = share)]
    false_alarms: Option<f64>,
    #[command(flatten)]
    network: NetworkArgs,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Learner {
    /// Many short rules, weighed by how well each explains the labels
    Rules,
    /// A decision tree over what the runs did
    Tree,
    /// What always held in passing runs; it needs no failing one
    Novelty,
    /// A network that reads the calls and their values; it needs many labels
    Neural,
}

impl LearnerArgs {
    pub fn learner(&self) -> Result<learner::Learner, Error> {
        match (self.learner, self.false_alarms) {
            (Learner::Neural, None) => Ok(self.network.learner()),
            _ if self.network != NetworkArgs::default() && self.false_alarms.is_none() => Err(Error::Usage(
                "--paper, sizes, a rate and the like are options of a network; add --learner neural, or drop those".into(),
            )),
            (Learner::Novelty, rate) => Ok(learner::Learner::Novelty(rate.unwrap_or(0.05))),
            (_, Some(_)) => Err(Error::Usage(
                "only novelty has a rate of false alarms; add --learner novelty, or drop --false-alarms".into(),
            )),
            (Learner::Rules, None) => Ok(learner::Learner::Rules),
            (Learner::Tree, None) => Ok(learner::Learner::Tree),
        }
    }
}
