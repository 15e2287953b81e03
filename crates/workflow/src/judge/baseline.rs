//! The failures that are known already, and should not fail a build again.

use std::collections::BTreeSet;
use std::path::PathBuf;

use runsayer_trace::Verdict;
use serde::Deserialize;

use super::Judged;
use crate::gate::Finding;
use crate::{Error, label, text};

const MOST_MEGABYTES: u64 = 512;

#[derive(Deserialize)]
struct Row {
    run: String,
    verdict: String,
    finding: Option<String>,
}

pub enum Baseline {
    /// The store's own labels.
    Labels,
    /// What `judge --json` once printed.
    Verdicts(BTreeSet<String>),
    /// A file of labels, with its text.
    File(PathBuf, String),
}

impl Baseline {
    pub fn read(file: Option<PathBuf>) -> Result<Self, Error> {
        let Some(path) = file else { return Ok(Self::Labels) };
        let text = text::read(&path, MOST_MEGABYTES)?;
        let problem = match text.trim_start() {
            "" => Some("it is empty; a shell empties a file before it writes to it with `>`"),
            json if json.starts_with("{\"error\"") => {
                Some("it holds an error of runsayer's, and no verdicts; make it again")
            }
            json if json.starts_with(['[', '{']) => None,
            _ => return Ok(Self::File(path, text)),
        };
        if let Some(problem) = problem {
            return Err(Error::in_file(&path, problem));
        }
        let rows: Vec<Row> = serde_json::from_str(&text).map_err(|cause| {
            Error::in_file(&path, format!("{cause}; give what `runsayer judge --json` prints"))
        })?;
        let failing = rows.into_iter().filter(|row| {
            let failures =
                [Finding::Crashed, Finding::LeansFailing].map(|finding| Some(finding.words().0));
            row.verdict.eq_ignore_ascii_case("fail") || failures.contains(&row.finding.as_deref())
        });
        Ok(Self::Verdicts(failing.map(|row| row.run).collect()))
    }

    pub fn known_failures(self, judged: &[Judged]) -> Result<BTreeSet<String>, Error> {
        let entries: Vec<_> = judged.iter().map(|run| run.entry.clone()).collect();
        Ok(match self {
            Self::Labels => {
                let failing = judged.iter().filter(|run| run.label == Some(Verdict::Fail));
                failing.map(|run| run.entry.name.clone()).collect()
            }
            Self::Verdicts(runs) => runs,
            Self::File(path, text) => {
                label::failing_in(&path, &text, &entries)?.into_iter().collect()
            }
        })
    }
}
