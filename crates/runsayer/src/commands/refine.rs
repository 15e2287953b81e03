//! `runsayer refine`.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use runsayer_analysis::labelling::SuggestedRun;
use runsayer_analysis::oracle;
use runsayer_execute::labeller::{ComparisonOptions, LabellerCommand, LabellerKind};
use runsayer_files::text::share;
use runsayer_job::labels::LabelRemarks;
use runsayer_job::runs;
use runsayer_report::{escape, refine as report, review, show};
use runsayer_store::{Mark, Store};
use runsayer_workflow::refine::{LabelSource, RefineOptions, refine};

use super::emit::TestFile;
use super::options::LearningArgs;
use crate::context::{CommandContext, CommandStatus};
use crate::keyboard::Keyboard;
use crate::terminal;

/// Generate inputs near the failing ones, label the most informative, and learn again
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  runsayer refine --reference 'python3 old_price.py {}' --budget 30
  runsayer refine                          # you give the labels, with one key each
  runsayer refine --generator 'python3 make_order.py {seed}' --check 'python3 is_right.py {} {out}'
  runsayer refine --from fuzz/queue
  runsayer refine --shrink 0007.json

It runs your program, as it was recorded, on hundreds of generated inputs.")]
pub struct RefineCommand {
    /// Pass the runs that behave as this trusted command does; for --call, MODULE:FUNCTION too
    #[arg(long, value_name = "CMD", group = "helper")]
    reference: Option<String>,
    /// Pass the runs for which this exits 0; {} is the input, and the output is stdin and {out}
    #[arg(long, value_name = "CMD", group = "helper")]
    check: Option<String>,
    /// The maximum number of labels to ask for
    #[arg(long, value_name = "N", default_value_t = 30)]
    budget: usize,
    /// The time limit before learning, not counting the time that you take to answer
    #[arg(long, value_name = "SECONDS", default_value_t = 120)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..))]
    time: u32,
    /// Also take inputs from this command, which prints one or fills the folder {dir}; {seed} is a
    /// random seed
    #[arg(long, value_name = "CMD")]
    generator: Option<String>,
    /// Also take inputs from a folder, such as a fuzzer's, or from a file of rows
    #[arg(long, value_name = "DIR|ROWS")]
    from: Option<PathBuf>,
    /// Take inputs only from --generator or --from, and edit or shrink none
    #[arg(long)]
    no_edits: bool,
    /// Keep the inputs whose Jaccard similarity to a failing run is above this, as BASHIRI does
    #[arg(long, value_name = "SHARE", value_parser = share)]
    jaccard: Option<f64>,
    /// Only shrink this run's input
    #[arg(long, value_name = "RUN", conflicts_with_all = ["generator", "from", "no_edits", "jaccard", "out"])]
    shrink: Option<String>,
    /// Also write the oracle to a file, which works without the store
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Write the failing inputs as tests, which run without runsayer
    #[arg(long, value_name = "FILE")]
    emit: Option<PathBuf>,
    /// Who gives the labels
    #[arg(long, value_name = "NAME")]
    by: Option<String>,
    /// With --reference: ignore matching output; may be repeated [default: as recorded]
    #[arg(long, value_name = "REGEX", requires = "reference")]
    scrub: Vec<String>,
    /// With --reference: let floating-point numbers differ by this share [default: as recorded]
    #[arg(long, value_name = "X", requires = "reference")]
    tolerance: Option<f64>,
    /// The time limit for each run of the reference or checker; 0 is none [default: 60]
    #[arg(long, value_name = "SECONDS", requires = "helper")]
    timeout: Option<f64>,
    /// How many inputs run at once [default: the number of cores]
    #[arg(long, short, value_name = "N")]
    jobs: Option<usize>,
    /// Let the program and the reference change files and use the network, whatever the input
    #[arg(long)]
    unconfined: bool,
    #[command(flatten)]
    learning: LearningArgs,
}

impl RefineCommand {
    pub fn run(self, context: &CommandContext) -> Result<CommandStatus> {
        let (store, out) = (context.open_store()?, self.out.as_deref());
        oracle::out_file(out)?;
        if self.no_edits && self.generator.is_none() && self.from.is_none() {
            anyhow::bail!("--no-edits leaves no source of inputs; add --generator or --from");
        }
        let tests = TestFile::of(self.emit.as_deref())?;
        let request = RefineOptions {
            budget: self.budget,
            time: Duration::from_secs(self.time.into()),
            generator: self.generator,
            from: self.from,
            edits: !self.no_edits,
            jaccard: self.jaccard,
            shrink: self.shrink,
            jobs: self.jobs,
            unconfined: self.unconfined,
            working_folder: context.working_folder.clone(),
            out: self.out.clone(),
            wants_tests: tests.is_some(),
            hints: self.learning.hints(context)?,
            seed: self.learning.seed,
        };
        let program = |command, kind| LabellerCommand {
            command,
            kind,
            folder: context.working_folder.clone(),
            timeout: self.timeout,
            jobs: None,
            unconfined: self.unconfined,
            remarks: LabelRemarks { by: self.by.clone(), ..Default::default() },
        };
        let comparison = ComparisonOptions { scrub: self.scrub, tolerance: self.tolerance };
        let mut keyboard = Keyboard::open(&context.terminal);
        let is_attended = keyboard.is_some();
        let mut answer = |question: &SuggestedRun| {
            context.terminal.clear_progress();
            ask(question, keyboard.as_mut()?, &store)
        };
        let labeller = match (self.reference, self.check) {
            (Some(command), _) => {
                LabelSource::Program(program(command, LabellerKind::Reference(comparison)))
            }
            (_, Some(command)) => LabelSource::Program(program(command, LabellerKind::Checker)),
            _ if is_attended => LabelSource::Person(self.by.clone(), &mut answer),
            _ => LabelSource::Nobody,
        };
        let refined = refine(&request, labeller, &context.store, &context.terminal)?;
        tests.map(|file| file.write(&refined.tests, &context.terminal)).transpose()?;
        context.print(|| report::text(&refined, out, &context.tool), || report::json(&refined, out))
    }
}

/// None when the person has had enough.
fn ask(question: &SuggestedRun, keyboard: &mut Keyboard, store: &Store) -> Option<Mark> {
    terminal::say(&review::question(question, keyboard.size()));
    let mark = loop {
        match keyboard.ask(report::KEYS, &["pass", "fail", "skip", "details", "quit"]) {
            Some('d') => match runs::details(store, &question.entry.name) {
                Ok(details) => keyboard.page(&show::text(&details, true)),
                Err(error) => terminal::say(&escape::line(&error.to_string())),
            },
            Some('p') => break Some(Mark::Pass),
            Some('f') => break Some(Mark::Fail),
            Some('s') => break Some(Mark::Skip),
            _ => break None,
        }
    };
    terminal::say(mark.map_or("quit", Mark::name));
    mark
}
