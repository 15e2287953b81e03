//! `runsayer label`.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use clap::ArgGroup;
use runsayer_api as api;
use runsayer_execute::labeller::{ComparisonOptions, LabellerCommand, LabellerKind};
use runsayer_job::labels::LabelRemarks;
use runsayer_report::{labels as report, runs};
use runsayer_store::{Mark, Store};
use runsayer_workflow::label::{self, LabelBudget};

use super::options::{LearningArgs, one_of};
use crate::context::{CommandContext, CommandStatus};

/// Say which runs are right and which are wrong
#[derive(clap::Args)]
#[command(
    group(ArgGroup::new("way").required(true).args(["run", "from", "reference", "check", "export"])),
    group(ArgGroup::new("hints").multiple(true).args(["ignore", "fact", "seed"]).requires("budget")
        .conflicts_with_all(["run", "from", "check", "export"])),
    override_usage = "\
runsayer label RUN pass|fail|skip [--note TEXT] [--by NAME]
       runsayer label RUN --remove
       runsayer label --from FILE | --reference CMD [--budget N] | --check CMD | --export FILE",
    after_help = "\
Examples:
  runsayer label 0007.json fail --note 'rounds down'
  runsayer label --from labels.csv
  runsayer label --from target/surefire-reports
  runsayer label --reference 'python3 old_price.py {}' --tolerance 1e-9
  runsayer label --reference './slow_solver {}' --budget 20
  runsayer label --reference traffic.har
  runsayer label --check 'python3 is_sorted.py {} {out}'"
)]
pub struct LabelCommand {
    /// The run's name, as `runsayer runs` lists it
    run: Option<String>,
    /// Whether the run's behaviour is right
    #[arg(ignore_case = true, value_parser = one_of(&[Mark::Pass, Mark::Fail, Mark::Skip], Mark::name))]
    verdict: Option<Mark>,
    /// Remove the run's label
    #[arg(long, conflicts_with_all = ["verdict", "from", "reference", "check", "export"])]
    remove: bool,
    /// A note to keep with the label; without a verdict, it is added to the run's label
    #[arg(long, value_name = "TEXT", conflicts_with = "export")]
    note: Option<String>,
    /// Who gave the label
    #[arg(long, value_name = "NAME", conflicts_with = "export")]
    by: Option<String>,
    /// Take labels from CSV (run,verdict), JUnit XML or an export; - is stdin. Reports may be several, or a folder
    #[arg(long, value_name = "FILE", num_args = 1..)]
    from: Vec<PathBuf>,
    /// Pass the runs that behave as this trusted command does; for --call, MODULE:FUNCTION too
    #[arg(long, value_name = "CMD")]
    reference: Option<String>,
    /// Pass the runs for which this exits 0; {} is the input, and the output is stdin and {out}
    #[arg(long, value_name = "CMD")]
    check: Option<String>,
    /// Write the labels as sorted CSV; - is stdout
    #[arg(long, value_name = "FILE")]
    export: Option<PathBuf>,
    /// With --reference: ignore matching output; may be repeated [default: as recorded]
    #[arg(long, value_name = "REGEX", conflicts_with_all = ["run", "from", "check", "export"])]
    scrub: Vec<String>,
    /// With --reference: let floating-point numbers differ by this share [default: as recorded]
    #[arg(long, value_name = "X", conflicts_with_all = ["run", "from", "check", "export"])]
    tolerance: Option<f64>,
    /// The time limit for each run of the reference or checker; 0 is none [default: 60]
    #[arg(long, value_name = "SECONDS", conflicts_with_all = ["run", "from", "export"])]
    timeout: Option<f64>,
    /// How many of those run at once [default: the number of cores]
    #[arg(long, short, value_name = "N", conflicts_with_all = ["run", "from", "export"])]
    jobs: Option<usize>,
    /// Let a reference or checker change files and use the network on inputs that `refine` generated
    #[arg(long, conflicts_with_all = ["run", "from", "check", "export"])]
    unconfined: bool,
    /// With --reference: run it at most N times, one at a time, on the most informative runs
    #[arg(long, value_name = "N", conflicts_with_all = ["run", "from", "check", "export", "jobs"])]
    budget: Option<NonZeroUsize>,
    #[command(flatten)]
    learning: LearningArgs,
}

impl LabelCommand {
    pub fn run(self, context: &CommandContext) -> Result<CommandStatus> {
        let (mut store, terminal) = (context.open_store()?, &context.terminal);
        let remarks = LabelRemarks { by: self.by.clone(), note: self.note.clone() };
        let labeller = |command, kind| LabellerCommand {
            kind,
            unconfined: self.unconfined,
            command,
            folder: context.working_folder.clone(),
            timeout: self.timeout,
            jobs: self.jobs,
            remarks: remarks.clone(),
        };
        let labelled = if !self.from.is_empty() {
            let readable =
                |path: PathBuf| if path == Path::new("-") { "/dev/stdin".into() } else { path };
            let paths: Vec<PathBuf> = self.from.into_iter().map(readable).collect();
            label::from_files(&store, &paths, remarks, terminal)?
        } else if let Some(command) = self.reference {
            let comparison = ComparisonOptions { scrub: self.scrub, tolerance: self.tolerance };
            let (learning, seed) = (&self.learning, self.learning.seed);
            let budget = self.budget.map(|runs| {
                learning.hints(context).map(|hints| LabelBudget { runs: runs.get(), hints, seed })
            });
            let budget = budget.transpose()?;
            let reference = labeller(command, LabellerKind::Reference(comparison));
            label::by_program(&mut store, &reference, budget.as_ref(), terminal)?
        } else if let Some(command) = self.check {
            let checker = labeller(command, LabellerKind::Checker);
            label::by_program(&mut store, &checker, None, terminal)?
        } else if let Some(path) = self.export {
            return export(&store, &path, context);
        } else {
            return self.one(&store, remarks, context);
        };
        context
            .print(|| report::many_text(&labelled, &context.tool), || report::many_json(&labelled))
    }

    fn one(
        &self,
        store: &Store,
        remarks: LabelRemarks,
        context: &CommandContext,
    ) -> Result<CommandStatus> {
        let name = self.run.as_deref().unwrap_or_default();
        let has_remarks = remarks.note.is_some() || remarks.by.is_some();
        let entry = match self.verdict {
            Some(mark) => label::give(store, name, mark, remarks)?,
            None if self.remove => label::remove(store, name, remarks)?,
            None if has_remarks => label::annotate(store, name, remarks)?,
            None => bail!("the verdict is missing; add pass, fail or skip after the run's name"),
        };
        context.print(|| report::one_text(&entry), || runs::row(&entry))
    }
}

fn export(store: &Store, path: &Path, context: &CommandContext) -> Result<CommandStatus> {
    if path == Path::new("-") {
        let (csv, exported) = label::export(store)?;
        let json = || api::LabelExportDocument { exported, file: None, csv: Some(csv.clone()) };
        return context.print(|| csv.clone(), json);
    }
    let (exported, file) = (label::export_to(store, path)?, Some(path.display().to_string()));
    let json = || api::LabelExportDocument { exported, file, csv: None };
    context.print(|| report::export_text(exported, path), json)
}
