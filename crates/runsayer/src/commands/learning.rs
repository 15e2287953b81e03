//! The options that every command which learns has.

use runsayer_workflow::{Error, Hints, learn};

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
    /// Joins these with `runsayer.toml`.
    pub fn hints(&self, context: &Context) -> Result<Hints, Error> {
        Hints::new(&self.ignore, &self.fact, &context.working_folder)
    }
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Learner {
    /// Many short rules, weighed by how well each explains the labels
    Rules,
    /// A decision tree over what the runs did
    Tree,
}

impl From<Learner> for learn::Learner {
    fn from(learner: Learner) -> Self {
        match learner {
            Learner::Rules => Self::Rules,
            Learner::Tree => Self::Tree,
        }
    }
}
