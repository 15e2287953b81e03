//! The failures that are known already, and should not fail a build again.

use std::collections::HashMap;
use std::path::PathBuf;

use runsayer_files::{labels, text};
use runsayer_job::Error;
use runsayer_job::gate::Finding;
use runsayer_trace::Verdict;
use serde::Deserialize;

use crate::judge::JudgedRun;

const MOST_MEGABYTES: u64 = 512;

#[derive(Deserialize)]
pub struct Row {
    run: String,
    verdict: String,
    finding: Option<String>,
    /// The first release printed neither of these.
    input_hash: Option<String>,
    crash: Option<String>,
}

pub enum FailureBaseline {
    /// The store's own labels.
    Labels,
    /// What `judge --json` once printed.
    Verdicts(HashMap<String, Row>),
    /// A file of labels, with its text.
    File(PathBuf, String),
}

impl FailureBaseline {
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
        Ok(Self::Verdicts(failing.map(|row| (row.run.clone(), row)).collect()))
    }

    /// Whether each run, under the name beside it, is known to fail as it does. One that has begun
    /// to crash is not.
    pub fn known_failures(&self, judged: &[(&String, &JudgedRun)]) -> Result<Vec<bool>, Error> {
        let in_file = match self {
            Self::File(path, text) => {
                let entries: Vec<_> = judged.iter().map(|(_, run)| run.entry.clone()).collect();
                labels::failing_in(path, text, &entries)?
            }
            _ => HashMap::new(),
        };
        let is_known = |&(name, run): &(&String, &JudgedRun)| {
            let is_labelled = run.label == Some(Verdict::Fail);
            match self {
                Self::Labels => is_labelled,
                Self::Verdicts(rows) => [name, &run.entry.name]
                    .iter()
                    .filter_map(|&name| rows.get(name))
                    .any(|row| row.covers(run)),
                Self::File(..) => in_file.get(&run.entry.name).is_some_and(|has_changed| {
                    !has_changed || is_labelled || run.new_crash.is_none()
                }),
            }
        };
        Ok(judged.iter().map(is_known).collect())
    }
}

impl Row {
    fn covers(&self, run: &JudgedRun) -> bool {
        self.input_hash.as_ref().is_none_or(|hash| {
            *hash == run.entry.input.to_string()
                && (run.new_crash.is_none() || run.new_crash == self.crash)
        })
    }
}
