//! The options of `--learner neural`.

use runsayer_neural::{NetworkDesign, NetworkSettings, TrainingSchedule};

use super::shares::share;

#[derive(clap::Args, Default, PartialEq)]
#[command(next_help_heading = "With --learner neural")]
pub struct NetworkArgs {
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
    without: Vec<Part>,
    /// The p_fail from which a run fails; near it, the verdict is unsure [default: 0.5]
    #[arg(long, value_name = "P", value_parser = share)]
    threshold: Option<f64>,
    /// Adam's learning rate [default: 0.003, or 0.0001 with --paper]
    #[arg(long, value_name = "X")]
    rate: Option<f32>,
    /// The runs of one step [default: 16, or 2 with --paper]
    #[arg(long, value_name = "N")]
    batch: Option<usize>,
    /// The most passes over the runs [default: 100]
    #[arg(long, value_name = "N")]
    epochs: Option<usize>,
    /// A function that is met less often than this is Unknown [default: 2]
    #[arg(long, value_name = "N")]
    rare: Option<usize>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Part {
    Names,
    Arguments,
    Results,
}

impl NetworkArgs {
    pub fn options(&self) -> (NetworkSettings, TrainingSchedule) {
        let design = if self.paper { NetworkDesign::Paper } else { NetworkDesign::Tuned };
        let (settings, schedule) = (NetworkSettings::new(design), TrainingSchedule::new(design));
        let settings = NetworkSettings {
            design,
            value_size: self.value_size.unwrap_or(settings.value_size),
            trace_size: self.trace_size.unwrap_or(settings.trace_size),
            layers: self.layers.clone().unwrap_or(settings.layers),
            head: self.head.unwrap_or(settings.head),
            tail: self.tail.unwrap_or(settings.tail),
            without: self
                .without
                .iter()
                .map(|&part| runsayer_neural::CallPart::ALL[part as usize])
                .collect(),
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
