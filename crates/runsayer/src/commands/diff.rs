//! `runsayer diff` and `approve`.

use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use clap::ArgGroup;
use runsayer_execute::diff::Diff;
use runsayer_execute::{BaseVersion, plan_as_recorded, source_in, tests_of_diff};
use runsayer_files::OutputFile;
use runsayer_files::text::share;
use runsayer_job::labels::LabelRemarks;
use runsayer_job::{Observer, Warning};
use runsayer_report::{diff as report, labels};
use runsayer_trace::Verdict;
use runsayer_workflow::approve::{ChosenRuns, settle};
use runsayer_workflow::diff::{self, DiffOptions};

use super::noise::NoiseArgs;
use super::options::{AuthorArgs, LearningArgs};
use super::record::RecordArgs;
use super::summaries::{SummaryArgs, SummaryFiles};
use crate::context::{CommandContext, CommandStatus};
use crate::keyboard::Keyboard;
use crate::terminal;

/// Run the inputs on an older version too, and explain which results changed
#[derive(clap::Args)]
#[command(
    group(ArgGroup::new("old").required(true).args(["base", "base_command"])),
    after_help = "\
Examples:
  runsayer diff --base main --inputs cases -- python3 price.py {}
  runsayer diff --base HEAD~3 --build 'runsayer build -- make' --inputs corpus -- ./shop @@
  runsayer diff --base-command 'old-venv/bin/python price.py {}' --inputs cases -- python3 price.py {}

It needs no label, and writes nothing to the working tree. In a terminal it asks about each group.
It exits 1 while a changed result, a lost test or a new failure is not approved, and 3 if nothing
could be compared."
)]
pub struct DiffCommand {
    /// The git revision to compare the working tree with; `main...` is where this branch left main
    #[arg(long, value_name = "REV")]
    base: Option<String>,
    /// A shell command that builds the base in its checkout; the working tree is yours to build
    #[arg(long, value_name = "CMD", conflicts_with = "base_command")]
    build: Option<String>,
    /// The command of the old version; with --call, MODULE:FUNCTION or an interpreter
    #[arg(long, value_name = "CMD")]
    base_command: Option<String>,
    /// The source of --base-command, which makes its runs faster and lets them be cached
    #[arg(long, value_name = "PATH", num_args = 1.., conflicts_with = "base")]
    base_source: Vec<PathBuf>,
    /// Hold this share of the runs out of learning, and test the rules on them
    #[arg(long, value_name = "SHARE", value_parser = share)]
    hold_out: Option<f64>,
    /// How long to search near the command's calls or inputs for a change that its results miss; 0 for no search
    #[arg(long, value_name = "SECONDS", default_value = "15", env = "RUNSAYER_SEARCH")]
    search: u32,
    /// Write the examples that the search found as tests, which run without runsayer
    #[arg(long, value_name = "FILE")]
    emit: Option<PathBuf>,
    /// Do not ask about the groups, even in a terminal
    #[arg(long)]
    no_review: bool,
    #[command(flatten)]
    noise: NoiseArgs,
    #[command(flatten)]
    summaries: SummaryArgs,
    #[command(flatten)]
    learning: LearningArgs,
    #[command(flatten, next_help_heading = "Recording")]
    recording: RecordArgs,
}

impl DiffCommand {
    pub fn run(self, context: &CommandContext) -> Result<CommandStatus> {
        self.summaries.clone().run_check("diff", |summaries| self.check(summaries, context))
    }

    fn check(self, summaries: &SummaryFiles, context: &CommandContext) -> Result<CommandStatus> {
        diff::forget_latest(&context.store)?;
        let base = match self.base {
            Some(name) => BaseVersion::Revision { name, build: self.build },
            None => {
                let in_project = |source: &PathBuf| source_in(&context.working_folder, source);
                let sources = self.base_source.iter().map(in_project).collect();
                BaseVersion::Command { command: self.base_command.unwrap_or_default(), sources }
            }
        };
        let (hints, seed) = (self.learning.hints(context)?, self.learning.seed);
        let request = DiffOptions {
            base,
            hold_out: self.hold_out,
            search: Duration::from_secs(self.search.into()),
            noise: self.noise.options(),
            hints,
            seed,
        };
        let CommandContext { store, working_folder, terminal, .. } = context;
        let flags = self.recording.clone().options();
        let plan = match plan_as_recorded(&flags, store, working_folder, terminal)? {
            Some(plan) => plan,
            None => self.recording.plan(context)?,
        };

        let tests = self.emit.as_deref().map(OutputFile::of_tests).transpose()?;
        let mut diff = diff::diff(&plan, &request, &context.store, &context.terminal)?;
        diff.gate().is_clear()?;
        let may_ask = !self.no_review && !context.json && io::stdout().is_terminal();
        let keyboard = Keyboard::open(&context.terminal).filter(|_| may_ask);
        let steps = keyboard.is_none().then(|| report::next_steps(&diff, &context.tool));
        context
            .print(|| report::text(&diff) + &steps.unwrap_or_default(), || report::json(&diff))?;
        if let Some(keyboard) = keyboard {
            let given = review(&diff, keyboard, context)?;
            diff.verdicts.extend(given);
        }
        if let Some((file, path)) = tests.zip(self.emit) {
            let is_rejected = |run: &str| diff.verdicts.get(run) == Some(&Verdict::Fail);
            let of_calls = diff.search.as_ref().and_then(|own| own.test_file(&path, is_rejected));
            match of_calls.or(tests_of_diff(&diff, &plan)?.test_file(&path)) {
                Some(text) => file.write(&text)?,
                None => context.terminal.warn(&Warning::NothingToEmit { file: path }),
            }
        }
        Ok(summaries.conclude(&diff.gate(), &diff)?)
    }
}

/// One key for each open group. Each answer is saved at once.
fn review(
    diff: &Diff,
    mut keyboard: Keyboard,
    context: &CommandContext,
) -> Result<Vec<(String, Verdict)>> {
    const PROMPT: &str = "[a]pprove  [r]eject  [s]kip  [l]ist all  [q]uit";
    let mut given = Vec::new();
    for section in report::sections(diff).into_iter().filter(|section| !section.is_settled()) {
        terminal::say(&section.question());
        let (verdict, word) = loop {
            match keyboard.ask(PROMPT, &["approve", "reject", "skip", "list", "quit"]) {
                Some('a') => break (Some(Verdict::Pass), "approved"),
                Some('r') => break (Some(Verdict::Fail), "rejected"),
                Some('s') => break (None, "skipped"),
                Some('l') => keyboard.page(&section.listing()),
                _ => {
                    terminal::say("quit");
                    return Ok(given);
                }
            }
        };
        if let Some(verdict) = verdict {
            let (choice, remarks) = ([section.choice.clone()], LabelRemarks::default());
            let CommandContext { store, terminal, .. } = context;
            settle(store, Some(diff), &choice, verdict, &remarks, terminal)?;
            given.extend(section.runs.iter().map(|run| (run.clone(), verdict)));
        }
        terminal::say(word);
    }
    Ok(given)
}

/// Label the new results in a group of the latest diff as right, or as wrong
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  runsayer approve 1 --note 'bulk discount'
  runsayer approve unexplained --reject
  runsayer approve --run order-0412

The new version's runs become the store's own, as if you had recorded them.")]
pub struct ApproveCommand {
    /// A group's number, `unexplained` or `all`
    #[arg(value_name = "GROUP", value_parser = group, required_unless_present = "run")]
    groups: Vec<ChosenRuns>,
    /// One run that changed, vanished or is new and fails; may be repeated
    #[arg(long, value_name = "RUN", allow_hyphen_values = true)]
    run: Vec<String>,
    /// Label them as failing
    #[arg(long)]
    reject: bool,
    /// A note to keep with the labels
    #[arg(long, value_name = "TEXT")]
    note: Option<String>,
    #[command(flatten)]
    author: AuthorArgs,
}

impl ApproveCommand {
    pub fn run(self, context: &CommandContext) -> Result<CommandStatus> {
        let mut choices = self.groups;
        choices.extend(self.run.into_iter().map(ChosenRuns::Run));
        let verdict = if self.reject { Verdict::Fail } else { Verdict::Pass };
        let remarks = self.author.remarks(self.note);
        if remarks.is_of_a_model && !self.reject {
            anyhow::bail!("a model may reject a change, but not approve it; ask a person to");
        }
        let labelled =
            settle(&context.store, None, &choices, verdict, &remarks, &context.terminal)?;
        context
            .print(|| labels::many_text(&labelled, &context.tool), || labels::many_json(&labelled))
    }
}

fn group(word: &str) -> Result<ChosenRuns, &'static str> {
    match word.to_ascii_lowercase().as_str() {
        "all" => Ok(ChosenRuns::All),
        "unexplained" => Ok(ChosenRuns::Unexplained),
        number => (number.parse().map(ChosenRuns::Group))
            .map_err(|_| "give a group's number, `unexplained` or `all`; for one run, use --run"),
    }
}
