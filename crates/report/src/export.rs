//! What `export` wrote, and its tables of verdicts and facts as CSV.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use runsayer_analysis::judge::JudgedRun;
use runsayer_api as api;
use runsayer_files::labels::text_cell;
use runsayer_oracle::Oracle;
use runsayer_workflow::export::table_data::FactColumns;

use crate::{conditions, escape, judge, words};

/// Of an input or an output.
const LONGEST_TEXT: usize = 1000;

pub fn lines_text(lines: &[String]) -> String {
    lines.iter().map(|line| escape::line(line) + "\n").collect()
}

pub fn traces_json(files: &[(String, PathBuf)]) -> api::ExportDocument {
    let rows = files.iter().map(|(run, file)| api::TraceFileRow {
        run: run.clone(),
        file: file.display().to_string(),
    });
    api::ExportDocument::Traces(rows.collect())
}

pub fn traces_text(files: &[(String, PathBuf)], folder: &Path) -> String {
    format!("Wrote {} to {}.\n", words::count(files.len(), "trace"), escape::path(folder))
}

fn cell(text: &str) -> String {
    text_cell(&escape::line(text))
}

/// Each run comes with its input and its output.
pub fn verdicts_csv(
    runs: impl Iterator<Item = (JudgedRun, [Vec<u8>; 2])>,
    oracle: &Oracle,
) -> String {
    let row = |(run, texts): (JudgedRun, [Vec<u8>; 2])| {
        let start = |text: &[u8]| {
            escape::decoded(text[..text.len().min(4 * LONGEST_TEXT)].trim_ascii_end())
        };
        let [input, output] = texts.map(|text| cell(&escape::clipped(&start(&text), LONGEST_TEXT)));
        let doubt = judge::doubt(&run).unwrap_or_default();
        format!(
            "{},{},{:.4},{doubt},{},{},{},{input},{output}\n",
            cell(&run.entry.name),
            judge::word(run.verdict()),
            run.judgement.p_fail,
            cell(&judge::why(&run, oracle)),
            run.entry.label.current().map_or("", |label| label.mark.name()),
            cell(&words::exit(run.entry.exit)),
        )
    };
    "run,verdict,p_fail,doubt,why,label,ended,input,output\n".to_owned()
        + &runs.map(row).collect::<String>()
}

pub fn facts_csv(facts: &FactColumns) -> String {
    let (mut text, mut name_counts) = ("run".to_owned(), HashMap::<_, usize>::new());
    for (condition, _) in &facts.columns {
        let name = conditions::condition_line(condition);
        let count = *name_counts.entry(name.clone()).and_modify(|count| *count += 1).or_insert(1);
        text += &format!(",{}", cell(&if count == 1 { name } else { format!("{name} #{count}") }));
    }
    for (row, run) in facts.runs.iter().enumerate() {
        text += &format!("\n{}", cell(run));
        text.extend(facts.columns.iter().map(|(_, holds)| if holds[row] { ",1" } else { ",0" }));
    }
    text + "\n"
}

pub fn tables_json(files: &[PathBuf]) -> api::ExportDocument {
    let files = files.iter().map(|file| file.display().to_string()).collect();
    api::ExportDocument::Tables { files }
}

pub fn tables_text(files: &[PathBuf], has_oracle: bool) -> String {
    let lines = files.iter().map(|file| format!("Wrote {}.\n", escape::path(file)));
    lines.collect::<String>()
        + if has_oracle { "" } else { "There is no oracle, and so there are no verdicts.\n" }
}
