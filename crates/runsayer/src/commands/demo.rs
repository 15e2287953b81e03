//! `runsayer demo`: the tutorial, which really runs each command that it prints.

use std::env;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::atomic::Ordering;

use anyhow::{Result, anyhow, bail};
use runsayer_job::{Error, Observer};
use runsayer_report::{demo as report, escape};
use runsayer_store::Mark;
use runsayer_workflow::demo::{DemoProject, TrueVerdicts};

use crate::{Context, Status, terminal};

const INPUTS: usize = 300;
const LABELS: usize = 20;

/// Do the whole job on an example program with a silent bug, and print each command
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  runsayer demo
  runsayer demo --keep payroll && cd payroll && runsayer runs

It needs python3, version 3.9 or later.")]
pub struct Demo {
    /// Work in this new folder and leave it there, to go on by hand
    #[arg(long, value_name = "DIR")]
    keep: Option<PathBuf>,
}

impl Demo {
    pub fn run(self, context: &Context) -> Result<Status> {
        let example = DemoProject::unpack(self.keep.as_deref())?;
        let tour = Tour { context, folder: &example.folder };

        tour.tell("# payroll.py works out a week's pay. It never crashes, but is it right?\n")?;
        tour.tell(&format!("# Here are {INPUTS} timesheets, and no expected results.\n"))?;
        tour.show(&format!("python3 make_timesheets.py timesheets {INPUTS}"))?;
        tour.tell("\n# 1. Record what the program does with each.\n")?;
        tour.show(
            "runsayer record --source payroll.py --inputs timesheets -- python3 payroll.py {}",
        )?;

        let truth = example.truth(&tour.output("python3 reference.py timesheets")?)?;
        tour.tell("\n# 2. See which runs are odd. No label is needed.\n")?;
        tour.show("runsayer triage")?;
        tour.tell("\n# 3. Say of a few whether they are right. You would use `runsayer review`, with one\n")?;
        tour.tell(
            "# key for each. These commands do the same, and reference.py does the checking.\n",
        )?;
        tour.show("runsayer next")?;
        tour.answer(&truth)?;
        tour.tell(&format!("\n# And so on for {LABELS} runs, each picked by `runsayer next`.\n"))?;
        (1..LABELS).try_for_each(|_| tour.answer(&truth))?;

        tour.tell("\n# 4. Learn what sets the failing runs apart.\n")?;
        tour.show("runsayer learn --out oracle.toml")?;
        tour.tell("\n# 5. Read it. An oracle often points at the bug.\n")?;
        tour.show("runsayer explain")?;
        tour.tell("\n# 6. Judge all the runs. It exits 1 when it finds a failing one.\n")?;
        tour.show("runsayer judge")?;

        let outcome = example.outcome(&truth, &context.terminal)?;
        let sequel = match &self.keep {
            Some(folder) => {
                format!("The files are in {}.", escape::line(&folder.to_string_lossy()))
            }
            None => "To go on by hand, run `runsayer demo --keep DIR`.".to_owned(),
        };
        context.print(
            || format!("{}{sequel}\n", report::text(&outcome, LABELS)),
            || report::json(&outcome, LABELS),
        )
    }
}

struct Tour<'t> {
    context: &'t Context,
    folder: &'t Path,
}

impl Tour<'_> {
    /// Under `--json`, stdout is for the one document.
    fn tell(&self, text: &str) -> Result<()> {
        if self.context.json {
            text.lines().for_each(terminal::say);
            return Ok(());
        }
        terminal::print(text).map_err(|cause| anyhow!("cannot write the demo: {cause}"))
    }

    /// Labels the run that `next` asks about.
    fn answer(&self, truth: &TrueVerdicts) -> Result<()> {
        let asked: serde_json::Value = serde_json::from_str(&self.output("runsayer next --json")?)?;
        let run = asked[0]["run"].as_str().unwrap_or_default();
        let verdict = truth.get(run).ok_or_else(|| anyhow!("`runsayer next` named no run"))?;
        let line = format!("runsayer label {run} {}", Mark::from(*verdict).name());
        self.tell(&format!("$ {line}\n"))?;
        self.output(&line).map(drop)
    }

    /// Prints a command, and what it printed less the next steps that it suggests.
    fn show(&self, line: &str) -> Result<()> {
        self.tell(&format!("$ {line}\n"))?;
        let output = self.output(line)?;
        self.tell(&match output.split_once("\nNext:") {
            Some((result, _)) => format!("{}\n", result.trim_end()),
            None => output,
        })
    }

    /// No word of `line` has a space.
    fn output(&self, line: &str) -> Result<String> {
        // Watching for Ctrl-C lets the temporary folder be removed after one.
        let stop = self.context.terminal.stop();
        let (name, words) = line.split_once(' ').unwrap_or((line, ""));
        let program = if name == "runsayer" { env::current_exe()? } else { name.into() };
        let output = (Command::new(program).args(words.split_whitespace()))
            .current_dir(self.folder)
            .stderr(Stdio::inherit())
            .output()
            .map_err(|cause| anyhow!("cannot start {name}: {cause}; the demo needs it on PATH"))?;
        if stop.load(Ordering::Relaxed) {
            return Err(Error::Interrupted { kept: "the demo did not finish".into() }.into());
        }
        let is_finding = words == "judge" && output.status.code() == Some(1);
        if !output.status.success() && !is_finding {
            bail!("`{line}` ended with {}; its own message is above", output.status);
        }
        Ok(String::from_utf8_lossy(&output.stdout).into_owned())
    }
}
