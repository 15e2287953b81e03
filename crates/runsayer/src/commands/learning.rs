//! The options that every command which learns has.

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use runsayer_analysis::Hints;
use runsayer_analysis::learner::{Learner, LearnerChoice};
use runsayer_analysis::learners::LEARNERS;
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
    #[arg(value_parser = learner_parser())]
    learner: &'static Learner,
    /// For novelty: the share of passing runs that it may flag [default: 5%]
    #[arg(long, value_name = "SHARE", value_parser = share)]
    false_alarms: Option<f64>,
    #[command(flatten)]
    network: NetworkArgs,
}

fn learner_parser() -> impl TypedValueParser<Value = &'static Learner> {
    let names = LEARNERS.iter().map(|learner| PossibleValue::new(learner.name).help(learner.help));
    PossibleValuesParser::new(names).map(|name| {
        let named = LEARNERS.iter().find(|learner| learner.name.eq_ignore_ascii_case(&name));
        *named.expect("clap has checked the name")
    })
}

impl LearnerArgs {
    pub fn learner(&self) -> Result<LearnerChoice, Error> {
        let network = (self.network != NetworkArgs::default()).then(|| self.network.options());
        LearnerChoice::new(self.learner, self.false_alarms, network)
    }
}
