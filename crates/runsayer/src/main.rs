//! The command line: it parses, calls one job, prints the result and picks the exit code.

mod commands;
mod context;
mod help;
mod keyboard;
mod logging;
mod terminal;
mod web;

use std::env;
use std::os::unix::process::ExitStatusExt;
use std::path::PathBuf;
use std::process::{ExitCode, ExitStatus};

use clap::{CommandFactory, FromArgMatches, Parser};
use runsayer_job::ErrorKind;
use runsayer_report::escape;
use serde_json::json;

use commands::Command;
use context::Context;

/// Deriving facts makes many small allocations, which took a sixth of the time with the system's.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Records what a program did, learns an oracle from a few labels, and judges every other run.
#[derive(Parser)]
#[command(
    version,
    after_help = "\
Example:
  runsayer record --source src --inputs cases -- python3 price.py {}
  runsayer triage     # the odd runs first
  runsayer review     # one key for each, until it says enough
  runsayer explain
  runsayer judge
  runsayer check-fix  # after you have mended the program"
)]
struct Cli {
    /// The folder of runs and labels [default: .runsayer, beside runsayer.toml if there is one]
    #[arg(long, global = true, value_name = "DIR", help_heading = "Global options")]
    store: Option<PathBuf>,
    /// Print the result, or the error, as one JSON document
    #[arg(long, global = true, help_heading = "Global options")]
    json: bool,
    /// Log each step to stderr; twice for more. RUNSAYER_LOG=debug does the same
    #[arg(long, short, global = true, action = clap::ArgAction::Count, help_heading = "Global options")]
    verbose: u8,
    #[command(subcommand)]
    command: Command,
}

/// How a command ended, if not in an error.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Status {
    Done,
    /// It found what the user was looking out for, such as a failing run.
    Finding,
    /// That of a compiler or a build.
    PassedOn(u8),
}

impl Status {
    fn unless_finding(is_fine: bool) -> Self {
        if is_fine { Self::Done } else { Self::Finding }
    }

    /// As a shell would report it.
    fn of(ending: ExitStatus) -> Self {
        Self::PassedOn(ending.code().unwrap_or(128 + ending.signal().unwrap_or(0)) as u8)
    }

    fn code(self) -> u8 {
        match self {
            Self::Done => 0,
            Self::Finding => 1,
            Self::PassedOn(code) => code,
        }
    }
}

const BAD_REQUEST: u8 = 2;

fn main() -> ExitCode {
    let _watchdog = runsayer_execute::Watchdog::install();
    let matches = help::grouped(Cli::command()).try_get_matches();
    let cli = match matches.and_then(|matches| Cli::from_arg_matches(&matches)) {
        Ok(cli) => cli,
        Err(error) => {
            let mut own_words = env::args_os().take_while(|word| word != "--");
            if error.use_stderr() && own_words.any(|word| word == "--json") {
                print_json_error(
                    error.to_string().trim().trim_start_matches("error: "),
                    BAD_REQUEST,
                );
            }
            error.exit()
        }
    };
    let tool = terminal::tool(cli.store.as_deref());
    let context = logging::start(cli.verbose).and_then(|()| Context::new(cli.store, cli.json));
    match context.and_then(|context| cli.command.run(&context)) {
        Ok(status) => ExitCode::from(status.code()),
        Err(error) => {
            let (message, code) =
                (terminal::with_tool(&error.to_string(), &tool), exit_code(&error));
            if cli.json {
                print_json_error(&message, code);
            }
            terminal::say(&format!("error: {}", escape::block(&message)));
            ExitCode::from(code)
        }
    }
}

fn exit_code(error: &anyhow::Error) -> u8 {
    match error.downcast_ref().map(runsayer_job::Error::kind) {
        Some(ErrorKind::Request) | None => BAD_REQUEST,
        Some(ErrorKind::Recording) => 3,
        Some(ErrorKind::Interrupted) => 130,
    }
}

fn print_json_error(message: &str, code: u8) {
    // The message goes to stderr as well, so nothing is lost if stdout is closed.
    let _ = terminal::print(&(escape::json(&json!({"error": message, "exit": code})) + "\n"));
}
