//! Verdicts and facts as CSV, for pandas or a spreadsheet.

use std::collections::HashMap;
use std::path::Path;

use runsayer_analysis::judge::JudgedRun;
use runsayer_files::labels::text_cell;
use runsayer_oracle::{Oracle, Ruling};
use runsayer_workflow::export::table_data::FactColumns;
use serde_json::{Value as Json, json};

use crate::{escape, explain, judge, words};

/// Of an input or an output.
const LONGEST_TEXT: usize = 1000;

fn cell(text: &str) -> String {
    text_cell(&escape::line(text))
}

pub fn verdicts(runs: impl Iterator<Item = (JudgedRun, [Vec<u8>; 2])>, oracle: &Oracle) -> String {
    let row = |(run, texts): (JudgedRun, [Vec<u8>; 2])| {
        let start = |text: &[u8]| {
            escape::decoded(text[..text.len().min(4 * LONGEST_TEXT)].trim_ascii_end())
        };
        let [input, output] = texts.map(|text| cell(&escape::clipped(&start(&text), LONGEST_TEXT)));
        let doubt =
            if let Ruling::Unsure(doubt) = &run.judgement.ruling { doubt.slug() } else { "" };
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

pub fn facts(facts: &FactColumns) -> String {
    let (mut text, mut namesakes) = ("run".to_owned(), HashMap::<_, usize>::new());
    for (condition, _) in &facts.columns {
        let name = explain::condition_line(condition);
        let count = *namesakes.entry(name.clone()).and_modify(|count| *count += 1).or_insert(1);
        text += &format!(",{}", cell(&if count == 1 { name } else { format!("{name} #{count}") }));
    }
    for (row, run) in facts.runs.iter().enumerate() {
        text += &format!("\n{}", cell(run));
        text.extend(facts.columns.iter().map(|(_, holds)| if holds[row] { ",1" } else { ",0" }));
    }
    text + "\n"
}

pub fn written_json(files: &[impl AsRef<Path>]) -> Json {
    json!({"files": Vec::from_iter(files.iter().map(|file| file.as_ref().to_string_lossy()))})
}

pub fn written_text(files: &[impl AsRef<Path>], has_oracle: bool) -> String {
    let lines = files
        .iter()
        .map(|file| format!("Wrote {}.\n", escape::line(&file.as_ref().to_string_lossy())));
    lines.collect::<String>()
        + if has_oracle { "" } else { "There is no oracle, and so there are no verdicts.\n" }
}
