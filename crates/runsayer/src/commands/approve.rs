//! `runsayer approve`.

use anyhow::Result;
use runsayer_job::labels::LabelRemarks;
use runsayer_report::label as report;
use runsayer_trace::Verdict;
use runsayer_workflow::approve::{Choice, settle};

use crate::{Context, Status};

/// Label the new results in a group of the latest diff as right, or as wrong
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  runsayer approve 1 --note 'bulk discount'
  runsayer approve unexplained --reject
  runsayer approve --run order-0412

The new version's runs become the store's own, as if you had recorded them.")]
pub struct Approve {
    /// A group's number, `unexplained` or `all`
    #[arg(value_name = "GROUP", value_parser = group, required_unless_present = "run")]
    groups: Vec<Choice>,
    /// One run that changed, vanished or is new and fails; may be repeated
    #[arg(long, value_name = "RUN", allow_hyphen_values = true)]
    run: Vec<String>,
    /// Label them as failing
    #[arg(long)]
    reject: bool,
    /// Why
    #[arg(long, value_name = "TEXT")]
    note: Option<String>,
    /// Who gave the labels
    #[arg(long, value_name = "NAME")]
    by: Option<String>,
}

impl Approve {
    pub fn run(self, context: &Context) -> Result<Status> {
        let choices =
            Vec::from_iter(self.groups.into_iter().chain(self.run.into_iter().map(Choice::Run)));
        let verdict = if self.reject { Verdict::Fail } else { Verdict::Pass };
        let remarks = LabelRemarks { by: self.by, note: self.note };
        let labelled =
            settle(&context.store, None, &choices, verdict, &remarks, &context.terminal)?;
        context
            .print(|| report::many_text(&labelled, &context.tool), || report::many_json(&labelled))
    }
}

fn group(word: &str) -> Result<Choice, &'static str> {
    match word.to_ascii_lowercase().as_str() {
        "all" => Ok(Choice::All),
        "unexplained" => Ok(Choice::Unexplained),
        number => (number.parse().map(Choice::Group))
            .map_err(|_| "give a group's number, `unexplained` or `all`; for one run, use --run"),
    }
}
