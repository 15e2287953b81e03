//! `runsayer label`.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use clap::ArgGroup;
use runsayer_analysis::audit;
use runsayer_api as api;
use runsayer_execute::labeller::{
    ComparisonOptions, LabellerCommand, LabellerKind, QuestionFormat,
};
use runsayer_job::labels::LabelRemarks;
use runsayer_report::{labels as report, runs};
use runsayer_store::{Mark, Store};
use runsayer_workflow::label::{self, LabelBudget};

use super::options::{AuditArgs, AuthorArgs, LearningArgs, one_of};
use crate::context::{CommandContext, CommandStatus};

/// If none of so many runs fails, under 5% of all do.
const AUDIT_BUDGET: usize = 60;

/// Say which runs are right and which are wrong
#[derive(clap::Args)]
#[command(
    group(ArgGroup::new("way").required(true).args(["run", "from", "reference", "check", "ask", "export"])),
    group(ArgGroup::new("choosing").multiple(true).args(["budget", "audit", "new_audit"])
        .conflicts_with_all(["run", "from", "export", "jobs"])),
    group(ArgGroup::new("hints").multiple(true).args(["ignore", "fact", "seed"]).requires("choosing")
        .conflicts_with_all(["run", "from", "export"])),
    override_usage = "\
runsayer label RUN pass|fail|skip [--note TEXT] [--by NAME]
       runsayer label RUN fail --at PLACE...
       runsayer label RUN --remove
       runsayer label --reference CMD | --check CMD | --ask CMD [--budget N] [--audit]
       runsayer label --from FILE | --export FILE",
    after_help = "\
Examples:
  runsayer label 0007.json fail --note 'rounds down'
  runsayer label 0007.json fail --at 3
  runsayer label --from labels.csv
  runsayer label --from target/surefire-reports
  runsayer label --reference 'python3 old_price.py {}' --tolerance 1e-9
  runsayer label --reference './slow_solver {}' --budget 20
  runsayer label --reference traffic.har
  runsayer label --check 'python3 is_sorted.py {} {out}'
  runsayer label --ask './ask_model.sh' --budget 30"
)]
pub struct LabelCommand {
    /// The run's name, as `runsayer runs` lists it
    run: Option<String>,
    /// Whether the run's behaviour is right
    #[arg(ignore_case = true, value_parser = one_of(&[Mark::Pass, Mark::Fail, Mark::Skip], Mark::name))]
    verdict: Option<Mark>,
    /// With fail: all the wrong lines of the output, or JSON pointers into it. The rest counts as right
    #[arg(long, value_name = "PLACE", num_args = 1.., requires = "verdict")]
    at: Vec<String>,
    /// Remove the run's label
    #[arg(long, conflicts_with_all = ["verdict", "from", "reference", "check", "ask", "export"])]
    remove: bool,
    /// A note to keep with the label; without a verdict, it is added to the run's label
    #[arg(long, value_name = "TEXT", conflicts_with = "export")]
    note: Option<String>,
    #[command(flatten)]
    author: AuthorArgs,
    /// Take labels from CSV (run,verdict), JUnit XML or an export; - is stdin. Reports may be several, or a folder
    #[arg(long, value_name = "FILE", num_args = 1..)]
    from: Vec<PathBuf>,
    /// Pass the runs that behave as this trusted command does; for --call, MODULE:FUNCTION too
    #[arg(long, value_name = "CMD")]
    reference: Option<String>,
    /// Pass the runs for which this exits 0; {} is the input, and the output is stdin and {out}
    #[arg(long, value_name = "CMD")]
    check: Option<String>,
    /// Send each question to this command, such as a language model's, which answers pass, fail or unsure
    #[arg(long, value_name = "CMD")]
    ask: Option<String>,
    /// With --ask: send the questions as JSON, not as text
    #[arg(long, conflicts_with_all = ["run", "from", "reference", "check", "export"])]
    ask_in_json: bool,
    /// Write the labels as sorted CSV; - is stdout
    #[arg(long, value_name = "FILE", conflicts_with = "by")]
    export: Option<PathBuf>,
    /// With --reference: ignore matching output; may be repeated [default: as recorded]
    #[arg(long, value_name = "REGEX", conflicts_with_all = ["run", "from", "check", "ask", "export"])]
    scrub: Vec<String>,
    /// With --reference: let floating-point numbers differ by this share [default: as recorded]
    #[arg(long, value_name = "X", conflicts_with_all = ["run", "from", "check", "ask", "export"])]
    tolerance: Option<f64>,
    /// The time limit for each run of the reference, checker or model; 0 is none [default: 60]
    #[arg(long, value_name = "SECONDS", conflicts_with_all = ["run", "from", "export"])]
    timeout: Option<f64>,
    /// How many of those run at once [default: the number of cores]
    #[arg(long, short, value_name = "N", conflicts_with_all = ["run", "from", "export"])]
    jobs: Option<usize>,
    /// Let a reference or checker change files and use the network on inputs that `refine` generated
    #[arg(long, conflicts_with_all = ["run", "from", "check", "ask", "export"])]
    unconfined: bool,
    /// Run that command at most N times, on the most informative runs [default with --audit: 60]
    #[arg(long, value_name = "N")]
    budget: Option<NonZeroUsize>,
    #[command(flatten)]
    audit: AuditArgs,
    #[command(flatten)]
    learning: LearningArgs,
}

impl LabelCommand {
    pub fn run(self, context: &CommandContext) -> Result<CommandStatus> {
        let (mut store, terminal) = (context.open_store()?, &context.terminal);
        let remarks = self.author.remarks(self.note.clone());
        let labeller = self.labeller().map(|(command, kind)| LabellerCommand {
            kind,
            unconfined: self.unconfined,
            command,
            folder: context.working_folder.clone(),
            timeout: self.timeout,
            jobs: self.jobs,
            remarks: remarks.clone(),
        });
        let labelled = if !self.from.is_empty() {
            let readable =
                |path: PathBuf| if path == Path::new("-") { "/dev/stdin".into() } else { path };
            let paths: Vec<PathBuf> = self.from.into_iter().map(readable).collect();
            label::from_files(&store, &paths, remarks, terminal)?
        } else if let Some(labeller) = labeller {
            let (learning, seed, audit) = (&self.learning, self.learning.seed, self.audit.start());
            let runs = self.budget.map(NonZeroUsize::get).or(audit.map(|_| AUDIT_BUDGET));
            let budget = runs.map(|runs| {
                learning.hints(context).map(|hints| LabelBudget { runs, hints, seed, audit })
            });
            let (budget, store) = (budget.transpose()?, (&mut store, context.store.as_path()));
            label::by_program(store, &labeller, budget.as_ref(), terminal)?
        } else if let Some(path) = self.export {
            return export(&store, &path, context);
        } else {
            return self.one(&store, remarks, context);
        };
        let bound = self.audit.start().map(|_| audit::bound(&store, &store.entries()?));
        let bound = bound.transpose()?.flatten().map(|bound| report::audit_text(&bound));
        let text = || bound.unwrap_or_default() + &report::many_text(&labelled, &context.tool);
        context.print(text, || report::many_json(&labelled))
    }

    fn labeller(&self) -> Option<(String, LabellerKind)> {
        let comparison = ComparisonOptions { scrub: self.scrub.clone(), tolerance: self.tolerance };
        let format = if self.ask_in_json { QuestionFormat::Json } else { QuestionFormat::Text };
        let ways = [
            (&self.reference, LabellerKind::Reference(comparison)),
            (&self.check, LabellerKind::Checker),
            (&self.ask, LabellerKind::Model(format)),
        ];
        ways.into_iter().find_map(|(command, kind)| Some((command.clone()?, kind)))
    }

    fn one(
        &self,
        store: &Store,
        remarks: LabelRemarks,
        context: &CommandContext,
    ) -> Result<CommandStatus> {
        let name = self.run.as_deref().unwrap_or_default();
        let has_remarks = remarks.note.is_some() || remarks.by.is_some() && !remarks.is_of_a_model;
        let entry = match self.verdict {
            Some(mark) if mark != Mark::Fail && !self.at.is_empty() => {
                bail!("--at says what is wrong, so it goes only with fail; drop it")
            }
            Some(mark) => label::give(store, name, (mark, &self.at), remarks)?,
            None if self.remove => label::remove(store, name, remarks)?,
            None if has_remarks => label::annotate(store, name, remarks)?,
            None => bail!("the verdict is missing; add pass, fail or skip after the run's name"),
        };
        let (folder, terminal) = (&context.working_folder, &context.terminal);
        let infer = || label::infer(&entry, (store, &context.store), folder, terminal);
        let inference = (!self.at.is_empty()).then(infer).transpose()?;
        let inferred = inference.as_ref().map(report::inference_text).unwrap_or_default();
        context.print(|| report::one_text(&entry) + &inferred, || runs::row(&entry))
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
