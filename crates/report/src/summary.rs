//! A gate's conclusion, in words, as JUnit XML and as Markdown.

use std::collections::HashMap;

use runsayer_job::gate::{CheckOutcome, Gate, GateCheck, GateConclusion};

use crate::junit::{self, Case};
use crate::markdown::code;
use crate::words;

/// What a command has to say beyond its gate.
pub trait Details {
    /// By the name of a check that did not pass: a line, and a longer text.
    fn of_checks(&self) -> HashMap<&str, [String; 2]>;

    /// A headline and the rest, in Markdown.
    fn markdown(&self) -> [String; 2];
}

/// For a command that has no result.
impl Details for () {
    fn of_checks(&self) -> HashMap<&str, [String; 2]> {
        HashMap::new()
    }

    fn markdown(&self) -> [String; 2] {
        ["nothing was checked".into(), String::new()]
    }
}

/// A line for each kind of finding, as in "3 judged failing".
pub(crate) fn findings(conclusion: &GateConclusion) -> Vec<String> {
    let GateConclusion::Findings(findings) = conclusion else { return Vec::new() };
    findings
        .iter()
        .map(|(finding, &count)| format!("{} {}", words::grouped(count), finding.words().1))
        .collect()
}

pub fn junit(command: &str, gate: &Gate, details: &dyn Details) -> String {
    let mut details = details.of_checks();
    let case = |check| {
        let GateCheck { name, outcome }: &GateCheck = check;
        let mut told = |what: &str| match details.remove(name.as_str()) {
            Some([line, text]) => (format!("{what}: {line}"), text),
            None => (what.to_owned(), String::new()),
        };
        let outcome = match *outcome {
            CheckOutcome::Passed => junit::Outcome::Passed,
            CheckOutcome::Found(finding) => {
                let (message, details) = told(finding.words().1);
                junit::Outcome::Failed { message, details }
            }
            CheckOutcome::Known(_) => {
                junit::Outcome::Skipped { message: told("a known failure").0 }
            }
            CheckOutcome::Skipped(reason) => junit::Outcome::Skipped { message: told(reason).0 },
        };
        Case { run: name, outcome }
    };
    let mut cases: Vec<_> = gate.checks.iter().map(case).collect();
    if let GateConclusion::Unchecked(details) = gate.conclusion() {
        let outcome = junit::Outcome::Failed { message: "nothing was checked".into(), details };
        cases.push(Case { run: command, outcome });
    }
    junit::document(command, cases)
}

pub fn markdown(command: &str, gate: &Gate, details: &dyn Details) -> String {
    let ([headline, rest], conclusion) = (details.markdown(), gate.conclusion());
    let verdict = match &conclusion {
        GateConclusion::Clear => "**Passed.** Nothing was found.".to_owned(),
        GateConclusion::Findings(_) => {
            format!("**Failed.** Found: {}.", findings(&conclusion).join("; "))
        }
        GateConclusion::Unchecked(cause) => format!("**Error.** {}", code(cause)),
    };
    format!("### runsayer {command}: {headline}\n\n{verdict}\n{rest}")
}
