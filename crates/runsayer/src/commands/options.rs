//! The options of every command that learns.

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use runsayer_analysis::Hints;
use runsayer_analysis::audit::AuditStart;
use runsayer_analysis::learner::{Learner, LearnerChoice};
use runsayer_analysis::learners::LEARNERS;
use runsayer_files::text::share;
use runsayer_job::Error;
use runsayer_job::labels::LabelRemarks;
use runsayer_neural::{CallPart, NetworkDesign, NetworkSettings, TrainingSchedule};

use crate::context::CommandContext;

#[derive(clap::Args)]
#[command(next_help_heading = "Learning")]
pub struct LearningArgs {
    /// Leave out facts with this regex in their sentence, family, FILE:LINE or function; may be repeated
    #[arg(long, value_name = "PATTERN")]
    ignore: Vec<String>,
    /// A fact of your own: input:REGEX, output:REGEX or command:CMD; may be repeated
    #[arg(long, value_name = "FACT")]
    fact: Vec<String>,
    /// The random seed
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub seed: u64,
}

impl LearningArgs {
    pub fn names_facts(&self) -> bool {
        !(self.ignore.is_empty() && self.fact.is_empty())
    }

    /// Joins these with `runsayer.toml`.
    pub fn hints(&self, context: &CommandContext) -> Result<Hints, Error> {
        Hints::new(&self.ignore, &self.fact, &context.working_folder)
    }
}

/// The choice of a learner.
#[derive(clap::Args)]
pub struct LearnerArgs {
    /// The kind of oracle
    #[arg(long, value_name = "NAME", default_value = "rules", ignore_case = true)]
    #[arg(value_parser = one_of(LEARNERS, learner_value))]
    learner: &'static Learner,
    /// For novelty: the false alarm rate, the share of passing runs that it may flag [default: 5%]
    #[arg(long, value_name = "SHARE", value_parser = share)]
    false_alarms: Option<f64>,
    #[command(flatten)]
    network: NetworkArgs,
}

fn learner_value(learner: &'static Learner) -> PossibleValue {
    PossibleValue::new(learner.name).help(learner.help)
}

/// Reads one of `values` by its name.
pub fn one_of<T: Copy + Send + Sync, N: Into<PossibleValue> + 'static>(
    values: &'static [T],
    name: fn(T) -> N,
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(values.iter().copied().map(name)).map(move |given| {
        let named = values.iter().find(|&&value| name(value).into().matches(&given, true));
        *named.expect("clap has checked the name")
    })
}

impl LearnerArgs {
    pub fn learner(&self) -> Result<LearnerChoice, Error> {
        let network = (self.network != NetworkArgs::default()).then(|| self.network.options());
        LearnerChoice::new(self.learner, self.false_alarms, network)
    }
}

#[derive(clap::Args, Default, PartialEq)]
#[command(next_help_heading = "With --learner neural")]
struct NetworkArgs {
    /// Build and train the network just as Tsimpourlas et al. describe it
    #[arg(long)]
    paper: bool,
    /// The size of the LSTM that reads values [default: 128]
    #[arg(long, value_name = "N")]
    value_size: Option<usize>,
    /// The size of the LSTM that reads calls [default: 256]
    #[arg(long, value_name = "N")]
    trace_size: Option<usize>,
    /// The sizes of the classifier's hidden layers [default: 256,128,64]
    #[arg(long, value_name = "N,…", value_delimiter = ',')]
    layers: Option<Vec<usize>>,
    /// The calls kept from the start of a long trace [default: 150]
    #[arg(long, value_name = "N")]
    head: Option<usize>,
    /// The calls kept from its end [default: 150]
    #[arg(long, value_name = "N")]
    tail: Option<usize>,
    /// Hide these from the network
    #[arg(long, value_name = "PART,…", value_delimiter = ',', ignore_case = true)]
    #[arg(value_parser = one_of(&CallPart::ALL, CallPart::name))]
    without: Vec<CallPart>,
    /// The p_fail at or above which a run fails; near it, the verdict is unsure [default: 0.5]
    #[arg(long, value_name = "P", value_parser = share)]
    threshold: Option<f64>,
    /// Adam's learning rate [default: 0.003, or 0.0001 with --paper]
    #[arg(long, value_name = "X")]
    rate: Option<f32>,
    /// The batch size [default: 16, or 2 with --paper]
    #[arg(long, value_name = "N")]
    batch: Option<usize>,
    /// The maximum number of epochs [default: 100]
    #[arg(long, value_name = "N")]
    epochs: Option<usize>,
    /// Treat a function that occurs less often than this as unknown [default: 2]
    #[arg(long, value_name = "N")]
    rare: Option<usize>,
}

impl NetworkArgs {
    fn options(&self) -> (NetworkSettings, TrainingSchedule) {
        let design = if self.paper { NetworkDesign::Paper } else { NetworkDesign::Tuned };
        let (settings, schedule) = (NetworkSettings::new(design), TrainingSchedule::new(design));
        let settings = NetworkSettings {
            design,
            value_size: self.value_size.unwrap_or(settings.value_size),
            trace_size: self.trace_size.unwrap_or(settings.trace_size),
            layers: self.layers.clone().unwrap_or(settings.layers),
            head: self.head.unwrap_or(settings.head),
            tail: self.tail.unwrap_or(settings.tail),
            without: self.without.clone(),
            threshold: self.threshold.unwrap_or(settings.threshold),
        };
        let schedule = TrainingSchedule {
            rate: self.rate.unwrap_or(schedule.rate),
            batch: self.batch.unwrap_or(schedule.batch),
            epochs: self.epochs.unwrap_or(schedule.epochs),
            rare: self.rare.unwrap_or(schedule.rare),
        };
        (settings, schedule)
    }
}

/// Whether the questions are those of an audit.
#[derive(clap::Args)]
pub struct AuditArgs {
    /// Draw runs at random from those judged pass, so that `status` can bound how many of them fail
    #[arg(long)]
    audit: bool,
    /// Like --audit, but begin anew, with the runs that the oracle passes now
    #[arg(long, conflicts_with = "audit")]
    new_audit: bool,
}

impl AuditArgs {
    pub fn start(&self) -> Option<AuditStart> {
        self.new_audit.then_some(AuditStart::Anew).or(self.audit.then_some(AuditStart::Continued))
    }
}

/// Who gives a label.
#[derive(clap::Args)]
pub struct AuthorArgs {
    /// Who gave the label
    #[arg(long, value_name = "NAME")]
    by: Option<String>,
    /// Say that a model or an agent of this name gives it; that never outranks a person, and approves no diff
    #[arg(long, value_name = "NAME", env = "RUNSAYER_MODEL")]
    model: Option<String>,
}

impl AuthorArgs {
    pub fn remarks(&self, note: Option<String>) -> LabelRemarks {
        let model = self.model.clone().filter(|name| !name.is_empty());
        LabelRemarks { is_of_a_model: model.is_some(), by: self.by.clone().or(model), note }
    }
}
