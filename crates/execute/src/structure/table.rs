//! Reads a CSV table. Much plain text has commas, so only a strict one counts.

use std::collections::HashSet;
use std::sync::LazyLock;

use regex::Regex;

use super::node::{Form, Node};

const DELIMITERS: [char; 3] = [',', '\t', ';'];

/// The parser accepts stray quotes and skips empty lines, and so would hide changes to those.
static WELL_FORMED: LazyLock<[Regex; 3]> = LazyLock::new(|| {
    DELIMITERS.map(|delimiter| {
        let cell = format!(r#"(?:"(?:[^"]|"")*"|[^"\r\n{delimiter}]*)"#);
        let row = format!("{cell}(?:{delimiter}{cell})+");
        Regex::new(&format!(r"\A{row}(?:\r?\n{row})+(?:\r?\n)?\z")).expect("a valid pattern")
    })
});

/// None unless it has a header of distinct names, and rows of that width.
pub(super) fn read(text: &str) -> Option<Node> {
    // The parser would drop a byte order mark, which decides how a spreadsheet reads the file.
    let first_line = text.lines().next().filter(|line| !line.starts_with('\u{feff}'))?;
    let possible = (0..DELIMITERS.len()).filter(|&at| first_line.contains(DELIMITERS[at]));
    possible.filter(|&at| WELL_FORMED[at].is_match(text)).find_map(|at| table(text, DELIMITERS[at]))
}

fn table(text: &str, delimiter: char) -> Option<Node> {
    let mut reader =
        csv::ReaderBuilder::new().delimiter(delimiter as u8).from_reader(text.as_bytes());
    let header = reader.headers().ok()?.clone();
    // A data frame's index has no name.
    let is_name = |(at, name): (usize, &str)| {
        name.starts_with(|first: char| first.is_alphabetic() || first == '_')
            && !name.contains(delimiter)
            || at == 0 && name.is_empty()
    };
    if !header.iter().enumerate().all(is_name)
        || HashSet::<_>::from_iter(&header).len() < header.len()
    {
        return None;
    }
    let row = |record: csv::StringRecord| {
        let cells = header.iter().zip(&record).map(|(name, cell)| Node::value(cell).named(name));
        Node::new(Form::Row, "").with_fields(cells)
    };
    let rows = reader.records().map(|record| record.ok().map(row)).collect::<Option<Vec<_>>>()?;
    // Programs read columns by position too, so their order counts.
    let header = Vec::from_iter(&header).join(&delimiter.to_string());
    Some(Node::new(Form::Table, header).with_items(rows))
}
