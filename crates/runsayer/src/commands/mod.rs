//! The global options and the list of commands.

mod build;
mod check_fix;
mod demo;
mod diff;
mod emit;
mod eval;
mod explain;
mod export;
mod judge;
mod label;
mod learn;
mod mutate;
mod noise;
mod options;
mod record;
mod refine;
mod relations;
mod report;
mod review;
mod runs;
mod setup;
mod store;
mod summaries;
mod triage;

use std::path::PathBuf;

use anyhow::Result;
use clap::CommandFactory;

use crate::context::{CommandContext, CommandStatus};

/// Records what a program did, learns an oracle from a few labels, and judges every other run.
#[derive(clap::Parser)]
#[command(
    version,
    after_help = "\
Example:
  runsayer record --source src --inputs cases -- python3 price.py {}
  runsayer triage     # the odd runs first
  runsayer review     # one key for each, until it says enough
  runsayer explain
  runsayer judge
  runsayer check-fix  # after you have fixed the program"
)]
pub struct Cli {
    /// The folder of runs and labels [default: .runsayer, beside runsayer.toml if there is one]
    #[arg(long, global = true, value_name = "DIR", help_heading = "Global options")]
    pub store: Option<PathBuf>,
    /// Print the result, or the error, as one JSON document
    #[arg(long, global = true, help_heading = "Global options")]
    pub json: bool,
    /// Log each step to stderr; twice for more. RUNSAYER_LOG=debug does the same
    #[arg(long, short, global = true, action = clap::ArgAction::Count, help_heading = "Global options")]
    pub verbose: u8,
    #[command(subcommand)]
    pub command: AnyCommand,
}

/// Declares the commands, each of which has a method `run`.
macro_rules! commands {
    ($($(#[$attribute:meta])* $name:ident($command:ty),)+) => {
        #[derive(clap::Subcommand)]
        pub enum AnyCommand {
            $($(#[$attribute])* $name($command),)+
            Completions(setup::CompletionsCommand),
            Man(setup::ManCommand),
        }

        impl AnyCommand {
            pub fn run(self, context: &CommandContext) -> Result<CommandStatus> {
                match self {
                    $(Self::$name(command) => command.run(context),)+
                    Self::Completions(command) => command.run(Cli::command(), context),
                    Self::Man(command) => command.run(Cli::command(), context),
                }
            }
        }
    };
}

commands! {
    Record(record::RecordCommand),
    Import(store::ImportCommand),
    Runs(runs::RunsCommand),
    Show(runs::ShowCommand),
    Triage(triage::TriageCommand),
    Review(review::ReviewCommand),
    Next(review::NextCommand),
    Label(label::LabelCommand),
    Status(review::StatusCommand),
    Learn(learn::LearnCommand),
    Refine(refine::RefineCommand),
    Explain(explain::ExplainCommand),
    Judge(judge::JudgeCommand),
    Report(report::ReportCommand),
    Diff(diff::DiffCommand),
    Approve(diff::ApproveCommand),
    CheckFix(check_fix::CheckFixCommand),
    Mutate(mutate::MutateCommand),
    #[command(subcommand)]
    Relations(relations::Relations),
    Eval(eval::EvalCommand),
    Export(export::ExportCommand),
    Merge(store::MergeCommand),
    Gc(store::GcCommand),
    Build(build::BuildCommand),
    #[command(flatten)]
    Compiler(build::CompilerCommand),
    Demo(demo::DemoCommand),
    Doctor(setup::DoctorCommand),
}

const HELP_GROUPS: [(&str, &[&str]); 6] = [
    ("Commands", &["record", "triage", "review", "explain", "judge", "check-fix"]),
    ("Looking at runs", &["runs", "show", "report", "export"]),
    ("Labelling and learning", &["next", "label", "status", "learn", "refine", "mutate", "eval"]),
    ("Without labels", &["diff", "approve", "relations"]),
    ("Other sources of runs, and the store", &["build", "cc", "c++", "import", "merge", "gc"]),
    ("Setting up", &["demo", "doctor", "completions", "man"]),
];

/// Lists the commands by what they are for, where clap has one heading for all.
pub fn with_grouped_help(command: clap::Command) -> clap::Command {
    let styles = command.get_styles();
    let (header, literal) = (styles.get_header(), styles.get_literal());
    let mut list = String::new();
    for (heading, names) in HELP_GROUPS {
        list += &format!("{header}{heading}:{header:#}\n");
        for name in names {
            let about = command.find_subcommand(name).and_then(clap::Command::get_about);
            list +=
                &format!("  {literal}{name:11}{literal:#}  {}\n", about.expect("it is a command"));
        }
        list += "\n";
    }
    let options = format!("{header}Options:{header:#}\n{{options}}");
    command.help_template(format!(
        "{{about}}\n\n{{usage-heading}} {{usage}}\n\n{list}{options}{{after-help}}"
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_command_is_in_one_group() {
        let command = Cli::command();
        let shown = command.get_subcommands().filter(|command| !command.is_hide_set());
        let mut shown: Vec<_> = shown.map(clap::Command::get_name).collect();
        let mut listed = HELP_GROUPS.map(|(_, names)| names).concat();
        shown.sort_unstable();
        listed.sort_unstable();
        assert_eq!(shown, listed);
    }
}
