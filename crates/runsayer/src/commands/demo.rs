//! `runsayer demo`: the tutorial, which really runs each command that it prints.

use std::env;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::atomic::Ordering;

use anyhow::{Result, anyhow, bail};
use runsayer_job::{Error, Observer};
use runsayer_report::{escape, setup as report};
use runsayer_store::Mark;
use runsayer_workflow::demo::{DemoProject, TrueVerdicts};

use crate::context::{CommandContext, CommandStatus};
use crate::terminal;

const INPUTS: usize = 300;
const LABELS: usize = 20;

/// Run the whole workflow on an example program with a silent bug, and print each command
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  runsayer demo
  runsayer demo --keep payroll && cd payroll && runsayer runs

It needs python3, version 3.9 or later.")]
pub struct DemoCommand {
    /// Work in this new folder and keep it, so that you can continue by hand
    #[arg(long, value_name = "DIR")]
    keep: Option<PathBuf>,
}

impl DemoCommand {
    pub fn run(self, context: &CommandContext) -> Result<CommandStatus> {
        let example = DemoProject::unpack(self.keep.as_deref())?;
        let demo = DemoRunner { context, folder: &example.folder };

        demo.tell("# payroll.py works out a week's pay. It never crashes, but is it right?\n")?;
        demo.tell(&format!("# Here are {INPUTS} timesheets, and no expected results.\n"))?;
        demo.show(&format!("python3 make_timesheets.py timesheets {INPUTS}"))?;
        demo.tell("\n# 1. Record what the program does with each.\n")?;
        demo.show(
            "runsayer record --source payroll.py --inputs timesheets -- python3 payroll.py {}",
        )?;

        let truth = example.truth(&demo.output("python3 reference.py timesheets")?)?;
        demo.tell("\n# 2. See which runs are odd. No label is needed.\n")?;
        demo.show("runsayer triage")?;
        demo.tell("\n# 3. Say of a few whether they are right. You would use `runsayer review`, with one\n")?;
        demo.tell(
            "# key for each. These commands do the same, and reference.py does the checking.\n",
        )?;
        demo.show("runsayer next")?;
        demo.answer(&truth)?;
        demo.tell(&format!("\n# And so on for {LABELS} runs, each picked by `runsayer next`.\n"))?;
        (1..LABELS).try_for_each(|_| demo.answer(&truth))?;

        demo.tell("\n# 4. Learn what sets the failing runs apart.\n")?;
        demo.show("runsayer learn --out oracle.toml")?;
        demo.tell("\n# 5. Read it. An oracle often points at the bug.\n")?;
        demo.show("runsayer explain")?;
        demo.tell("\n# 6. Judge all the runs. It exits 1 when it finds a failing one.\n")?;
        demo.show("runsayer judge")?;

        let outcome = example.outcome(&truth, &context.terminal)?;
        let ending = match &self.keep {
            Some(folder) => format!("The files are in {}.", escape::path(folder)),
            None => "To go on by hand, run `runsayer demo --keep DIR`.".to_owned(),
        };
        let text = || format!("{}{ending}\n", report::demo_text(&outcome, LABELS));
        context.print(text, || report::demo_json(&outcome, LABELS))
    }
}

/// Runs the demo's commands in its folder, and prints them.
struct DemoRunner<'t> {
    context: &'t CommandContext,
    folder: &'t Path,
}

impl DemoRunner<'_> {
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
        tracing::debug!(program = name, "starting a step of the demo");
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
