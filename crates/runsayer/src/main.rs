//! The command line: it parses, calls one job, prints the result and picks the exit code.

mod commands;
mod context;
mod keyboard;
mod logging;
mod terminal;
mod web;

use std::env;
use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches};
use runsayer_api as api;
use runsayer_job::ErrorKind;
use runsayer_report::escape;

use commands::Cli;
use context::CommandContext;

/// Deriving facts makes many small allocations, which took a sixth of the time with the system's.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const BAD_REQUEST: u8 = 2;

fn main() -> ExitCode {
    let _watchdog = runsayer_execute::Watchdog::install();
    let matches = commands::with_grouped_help(Cli::command()).try_get_matches();
    let cli = match matches.and_then(|matches| Cli::from_arg_matches(&matches)) {
        Ok(cli) => cli,
        Err(error) => {
            let mut own_words = env::args_os().take_while(|word| word != "--");
            if error.use_stderr() && own_words.any(|word| word == "--json") {
                let message = error.to_string();
                print_json_error(message.trim().trim_start_matches("error: "), BAD_REQUEST);
            }
            error.exit()
        }
    };
    let tool = terminal::tool(cli.store.as_deref());
    let context =
        logging::start(cli.verbose).and_then(|()| CommandContext::new(cli.store, cli.json));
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
    let document = api::ErrorDocument { error: message.to_owned(), exit: code };
    // The message goes to stderr as well, so nothing is lost if stdout is closed.
    let _ = terminal::print(&(escape::json(&document) + "\n"));
}
