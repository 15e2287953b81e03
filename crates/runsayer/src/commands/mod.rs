//! The commands, one file each.

mod approve;
mod build;
mod check_fix;
mod compilers;
mod completions;
mod demo;
mod diff;
mod doctor;
mod eval;
mod explain;
mod export;
mod gc;
mod import;
mod judge;
mod label;
mod learn;
mod learning;
mod man;
mod merge;
mod mutate;
mod network;
mod next;
mod record;
mod refine;
mod relations;
mod report;
mod review;
mod runs;
mod shares;
mod show;
mod status;
mod summaries;
mod triage;

use anyhow::Result;

use crate::{Context, Status};

#[derive(clap::Subcommand)]
pub enum Command {
    Record(record::Record),
    Import(import::Import),
    Runs(runs::Runs),
    Show(show::Show),
    Triage(triage::Triage),
    Review(review::Review),
    Next(next::Next),
    Label(label::Label),
    Status(status::Status),
    Learn(learn::Learn),
    Refine(refine::Refine),
    Explain(explain::Explain),
    Judge(judge::Judge),
    Report(report::Report),
    Diff(diff::Diff),
    Approve(approve::Approve),
    CheckFix(check_fix::CheckFix),
    Mutate(mutate::Mutate),
    #[command(subcommand)]
    Relations(relations::Relations),
    Eval(eval::Eval),
    Export(export::Export),
    Merge(merge::Merge),
    Gc(gc::Gc),
    Build(build::Build),
    #[command(flatten)]
    Compiler(compilers::Compiler),
    Demo(demo::Demo),
    Doctor(doctor::Doctor),
    Completions(completions::Completions),
    Man(man::Man),
}

impl Command {
    pub fn run(self, context: &Context) -> Result<Status> {
        match self {
            Self::Record(command) => command.run(context),
            Self::Import(command) => command.run(context),
            Self::Runs(command) => command.run(context),
            Self::Show(command) => command.run(context),
            Self::Triage(command) => command.run(context),
            Self::Review(command) => command.run(context),
            Self::Next(command) => command.run(context),
            Self::Label(command) => command.run(context),
            Self::Status(command) => command.run(context),
            Self::Learn(command) => command.run(context),
            Self::Refine(command) => command.run(context),
            Self::Explain(command) => command.run(context),
            Self::Judge(command) => command.run(context),
            Self::Report(command) => command.run(context),
            Self::Diff(command) => command.run(context),
            Self::Approve(command) => command.run(context),
            Self::CheckFix(command) => command.run(context),
            Self::Mutate(command) => command.run(context),
            Self::Relations(command) => command.run(context),
            Self::Eval(command) => command.run(context),
            Self::Export(command) => command.run(context),
            Self::Build(command) => command.run(context),
            Self::Compiler(command) => command.run(context),
            Self::Demo(command) => command.run(context),
            Self::Merge(command) => command.run(context),
            Self::Gc(command) => command.run(context),
            Self::Doctor(command) => command.run(context),
            Self::Completions(command) => command.run(context),
            Self::Man(command) => command.run(context),
        }
    }
}
