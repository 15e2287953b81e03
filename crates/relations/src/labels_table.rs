//! Reads a table of which relations hold for which function.

use std::io::Read;
use std::path::Path;

use runsayer_files::table::{Row, Table};
use runsayer_job::{Error, suggest};

use crate::search::catalogue::KnownRelation;

/// The names that a column may have; where a table has several, the earliest counts.
const FUNCTION: &[&str] = &["dot", "file", "graph", "function", "method", "name"];
const GROUP: &[&str] = &["group", "library"];

pub struct RelationLabels {
    pub relations: Vec<String>,
    pub rows: Vec<FunctionLabels>,
}

pub struct FunctionLabels {
    pub line: u64,
    pub function: String,
    pub group: Option<String>,
    /// By relation.
    pub labels: Vec<Option<bool>>,
}

/// A column is a relation if it has a known one's name, or mostly yes and no.
pub fn read(path: &Path, text: impl Read) -> Result<RelationLabels, Error> {
    let table = Table::with_header(path, text)?;
    let header = table.header().cells.clone();
    let rows: Vec<_> = table.collect::<Result<_, _>>()?;
    let position = |name: &&str| header.iter().position(|title| title.eq_ignore_ascii_case(name));
    let [function, group] = [FUNCTION, GROUP].map(|names| names.iter().find_map(position));
    let function = function.unwrap_or(0);
    let is_relation = |&at: &usize| {
        let answers = || rows.iter().map(|row| answer(cell(row, at)));
        let (read, unread) =
            (answers().flatten().flatten().count(), answers().filter(Result::is_err).count());
        at != function
            && Some(at) != group
            && !header[at].is_empty()
            && (KnownRelation::named(&header[at]).is_some() || read > unread)
    };
    let columns: Vec<_> = (0..header.len()).filter(is_relation).collect();
    let name = |&at: &usize| {
        KnownRelation::named(&header[at]).map_or(header[at].clone(), |known| known.name.into())
    };
    let relations: Vec<_> = columns.iter().map(name).collect();
    if relations.is_empty() || rows.is_empty() {
        let layout =
            "write a header like `function,permutative,additive`, and rows like `mean,1,0`";
        return Err(Error::in_file(path, format!("it has no labels; {layout}")));
    }
    for name in relations.iter().filter(|name| KnownRelation::named(name).is_none()) {
        let known = KnownRelation::ALL.iter().map(|known| known.name);
        if let Some(meant) =
            suggest::closest(name, known).filter(|near| near.len() <= name.len() + 2)
        {
            let problem = format!("no relation is named `{name}`; did you mean `{meant}`?");
            return Err(Error::in_file(path, problem));
        }
    }
    let is_repeated = |&(at, column): &(usize, &String)| relations[..at].contains(column);
    if let Some((_, twice)) = relations.iter().enumerate().find(is_repeated) {
        return Err(Error::in_file(path, format!("two columns are for `{twice}`; keep one")));
    }
    let labelled = |row: &Row| {
        let labels = columns.iter().map(|&at| answer(cell(row, at))).collect::<Result<_, _>>();
        Ok(FunctionLabels {
            line: row.line,
            function: cell(row, function).into(),
            group: group.map(|at| cell(row, at).to_owned()).filter(|name| !name.is_empty()),
            labels: labels.map_err(|problem| Error::at_line(path, row.line, problem))?,
        })
    };
    Ok(RelationLabels { relations, rows: rows.iter().map(labelled).collect::<Result<_, Error>>()? })
}

fn cell(row: &Row, at: usize) -> &str {
    row.cells.get(at).map_or("", |cell| cell.trim())
}

fn answer(cell: &str) -> Result<Option<bool>, String> {
    match cell.to_ascii_lowercase().as_str() {
        "1" | "1.0" | "1,0" | "yes" | "true" => Ok(Some(true)),
        "0" | "0.0" | "0,0" | "no" | "false" => Ok(Some(false)),
        "" | "?" => Ok(None),
        _ => Err(format!("{cell:?} is no label; write 1, 0 or nothing")),
    }
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;
    use proptest::sample::select;

    use super::*;

    #[test]
    fn a_typo_in_a_column_of_labels_is_refused_and_a_column_of_notes_is_not() {
        let read =
            |text: &str| read(Path::new("l.csv"), text.as_bytes()).map(|table| table.relations);
        assert_eq!(read("dot,note,PER,mine\na,x,1,0\nb,y,0,1").unwrap(), ["permutative", "mine"]);
        let complaint = read("dot,mine\na,1\nb,0\nc,l").unwrap_err().to_string();
        assert!(complaint.starts_with("l.csv, line 4: \"l\" is no label"), "{complaint}");
        let complaint = read("dot,permutativ\na,1\nb,0").unwrap_err().to_string();
        assert!(complaint.contains("did you mean `permutative`?"), "{complaint}");
    }

    proptest! {
        #[test]
        fn labels_read_back_however_they_are_spelled(
            labels in vec(any::<[Option<bool>; 2]>(), 2..8),
            separator in select(vec![",", ";", "\t"]),
            words in select(vec![["0", "1"], ["No", "YES"], ["FALSE", "TRUE"]]),
        ) {
            let word = |label: Option<bool>| label.map_or("", |yes| words[usize::from(yes)]);
            let rows = labels.iter().map(|pair| ["f", word(pair[0]), word(pair[1])].join(separator));
            let rows: Vec<_> = [["Function", "add", "MR5"].join(separator)].into_iter().chain(rows).collect();
            let read = read(Path::new(""), rows.join("\r\n").as_bytes()).unwrap();
            prop_assert_eq!(read.relations, ["additive", "transpose"]);
            prop_assert_eq!(read.rows.iter().map(|row| &row.labels[..]).collect::<Vec<_>>(), labels);
        }
    }
}
