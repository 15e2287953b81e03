//! `runsayer build`: runs a build with compilers that add probes.

use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::Result;
use runsayer_job::{Error, Observer, Warning};
use runsayer_report::escape;
use runsayer_workflow::build::{self, InstrumentedBuild as Job};
use serde_json::json;

use crate::{Context, Status, terminal};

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
pub struct Build {
    /// A crate that the program depends on, to get probes too: NAME or NAME@VERSION
    #[arg(long = "source", value_name = "CRATE")]
    sources: Vec<PathBuf>,
    /// Also build in the faults that `mutate` can seed, each behind a switch that is off
    #[arg(long)]
    mutants: bool,
    /// The build's command
    #[arg(required = true, trailing_var_arg = true, value_name = "CMD")]
    command: Vec<OsString>,
}

impl Build {
    pub fn run(self, context: &Context) -> Result<Status> {
        let runsayer = runsayer_execute::own_path()?;
        let crates = build::dependencies(&self.sources, &context.working_folder)?;
        let mut job = Job::new(&self.command, &context.working_folder, &runsayer, &crates)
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
        let (status, folder) = (Status::of(ending), job.cargo_folder.as_deref());
        if let Some(folder) = folder.filter(|_| ending.success()) {
            let shown = folder.strip_prefix(&context.working_folder).unwrap_or(folder);
            terminal::say(&format!(
                "The programs to record are below {}.",
                escape::line(&shown.to_string_lossy())
            ));
        }
        if outcome.was_idle && ending.success() {
            terminal::say(
                "Nothing was compiled through runsayer. If an ordinary build was up to date, build \
                 afresh (`make -B`); if it names a compiler by its path, add `CC=cc` or `CXX=c++`.",
            );
        }
        let folder = folder.map(|folder| folder.to_string_lossy());
        context.print(String::new, || json!({"exit": status.code(), "cargo_folder": folder}))?;
        Ok(status)
    }
}
