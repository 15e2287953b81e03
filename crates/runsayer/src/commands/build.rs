//! `runsayer build`, `cc` and `c++`, and what a build calls in the place of its tools.

use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::Result;
use runsayer_api as api;
use runsayer_job::{Error, Observer, Warning};
use runsayer_report::escape;
use runsayer_workflow::build::{self, CDialect, InstrumentedBuild};

use crate::context::{CommandContext, CommandStatus};
use crate::terminal;

/// Build C, C++ or Rust so that it can be recorded
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  runsayer build -- make -B
  runsayer build -- sh -c './configure && make'
  runsayer build -- cmake -G Ninja -B traced && runsayer build -- ninja -C traced
  runsayer build -- cargo build        # into target/runsayer/
  runsayer build --source textwrap -- cargo build

C and C++ need clang 14 or later; RUNSAYER_CLANG chooses one. The programs run as usual when they
are not recorded. It exits as the build does.")]
pub struct BuildCommand {
    /// Also instrument this crate that the program depends on: NAME or NAME@VERSION
    #[arg(long = "source", value_name = "CRATE")]
    sources: Vec<PathBuf>,
    /// Also build in the faults that `mutate` can seed, each behind a switch that is off
    #[arg(long)]
    mutants: bool,
    /// The build's command
    #[arg(required = true, trailing_var_arg = true, value_name = "CMD")]
    command: Vec<OsString>,
}

impl BuildCommand {
    pub fn run(self, context: &CommandContext) -> Result<CommandStatus> {
        let runsayer = runsayer_execute::own_path()?;
        let crates = build::dependencies(&self.sources, &context.working_folder)?;
        let mut job =
            InstrumentedBuild::new(&self.command, &context.working_folder, &runsayer, &crates)
                .map_err(Error::from)?;
        if self.mutants {
            job.command.env(build::MUTANTS_VARIABLE, "1");
        }
        if context.json {
            job.command.stdout(std::io::stderr());
        }
        let outcome = job.run().map_err(Error::from)?;
        for warning in outcome.warnings {
            context.terminal.warn(&Warning::Recorder(warning));
        }
        let ending = outcome.ending;
        let (status, folder) = (CommandStatus::of(ending), job.cargo_folder.as_deref());
        if let Some(folder) = folder.filter(|_| ending.success()) {
            let shown = folder.strip_prefix(&context.working_folder).unwrap_or(folder);
            terminal::say(&format!("The programs to record are below {}.", escape::path(shown)));
        }
        if outcome.was_idle && ending.success() {
            terminal::say(
                "Nothing was compiled through runsayer. If an ordinary build was up to date, build \
                 afresh (`make -B`); if it names a compiler by its path, add `CC=cc` or `CXX=c++`.",
            );
        }
        let cargo_folder = folder.map(|folder| folder.display().to_string());
        context.print(String::new, || api::BuildDocument { exit: status.code(), cargo_folder })?;
        Ok(status)
    }
}

#[derive(clap::Args)]
pub struct CompilerArgs {
    /// As for clang
    #[arg(trailing_var_arg = true, allow_hyphen_values = true, value_name = "ARGS")]
    words: Vec<OsString>,
    /// It takes the place of the global option, so that `-v` and `--verbose` reach the compiler.
    #[arg(long = "runsayer-verbose", hide = true, action = clap::ArgAction::Count)]
    verbose: u8,
}

#[derive(clap::Subcommand)]
pub enum CompilerCommand {
    /// Compile C as clang does, so that it can be recorded
    #[command(after_help = "\
Examples:
  runsayer cc -O2 -o shop shop.c cart.c
  make CC='runsayer cc'

It needs clang 14 or later; RUNSAYER_CLANG chooses one.")]
    Cc(CompilerArgs),
    /// Compile C++ as clang++ does, so that it can be recorded
    #[command(
        name = "c++",
        after_help = "\
Examples:
  runsayer c++ -std=c++17 -o cart_test cart.cc cart_test.cc -lgtest -lgtest_main
  make CXX='runsayer c++'

It needs clang 14 or later; RUNSAYER_CLANG chooses one."
    )]
    Cpp(CompilerArgs),
    #[command(hide = true)]
    Rustc(CompilerArgs),
    #[command(hide = true)]
    RustcLink(CompilerArgs),
    #[command(hide = true)]
    StandIn(CompilerArgs),
}

impl CompilerCommand {
    pub fn run(self, context: &CommandContext) -> Result<CommandStatus> {
        let warn = &mut |warning| context.terminal.warn(&Warning::Recorder(warning));
        let ending = match self {
            Self::Cc(args) => build::compile(CDialect::C, &args.words, warn),
            Self::Cpp(args) => build::compile(CDialect::Cpp, &args.words, warn),
            Self::Rustc(args) => build::wrap_rustc(&args.words, warn),
            Self::StandIn(args) => build::stand_in(&args.words, warn),
            Self::RustcLink(args) => build::link_for_rustc(&args.words, warn),
        };
        Ok(CommandStatus::of(ending.map_err(Error::from)?))
    }
}
