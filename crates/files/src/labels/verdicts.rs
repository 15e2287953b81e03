//! Reads a table of verdicts: one that a person wrote, or an export.

use std::path::Path;

use runsayer_job::Error;
use runsayer_store::{Entry, Mark, Origin};
use runsayer_trace::Digest;

use super::cell;
use super::row::{self, DIGEST_PREFIX, HEADER, LabelRow};
use crate::table::{Row, Table, TableStart};

/// The names that a column may have; where a table has several, the earliest counts.
const RUN: &[&str] = &["run", "run_name", "run_id", "name", "test", "case", "file", "id", "input"];
const VERDICT: &[&str] = &["verdict", "label", "outcome", "status", "result"];
const NOTE: &[&str] = &["note", "notes", "comment"];
/// These names leave no doubt. A column with any of the others may hold something else.
const PLAIN_NAMES: &[&str] = &["run", "run_name", "run_id", "verdict", "label"];

/// Where each column is.
struct LabelColumns {
    run: usize,
    verdict: usize,
    note: Option<usize>,
    by: Option<usize>,
    origin: Option<usize>,
    /// Those of the input and the behaviour, which only an export has.
    digests: Option<(usize, usize)>,
    width: usize,
}

impl LabelColumns {
    /// Those of a table that has no header.
    const BARE: Self =
        Self { run: 0, verdict: 1, note: None, by: None, origin: None, digests: None, width: 2 };

    fn named_by(header: &Row) -> Option<Self> {
        let names: Vec<_> = header.cells.iter().map(|name| plain_name(name)).collect();
        let find = |wanted: &[&str]| {
            wanted.iter().find_map(|spelling| names.iter().position(|name| name == spelling))
        };
        let digests = find(&["input_hash"]).zip(find(&["behaviour_hash"]));
        Some(Self {
            run: find(RUN)?,
            verdict: find(VERDICT)?,
            note: find(NOTE),
            by: find(&["by"]),
            origin: digests.and(find(&["origin"])),
            digests,
            width: names.len(),
        })
    }

    fn read(&self, row: &Row) -> Result<LabelRow, String> {
        if row.cells.iter().skip(self.width).any(|cell| !cell.trim().is_empty()) {
            return Err(format!(
                "this row has more than {} cells; put a cell that holds the separator in double \
                 quotes",
                self.width
            ));
        }
        if row.cells.len() <= self.run.max(self.verdict) {
            return Err("this row is too short; give a run and its verdict".into());
        }
        let cell = |at: usize| row.cells.get(at).map_or("", String::as_str);
        let text =
            |at| if self.digests.is_some() { cell::decoded(cell(at)) } else { cell(at).to_owned() };
        let remark = |at: Option<usize>| at.map(text).filter(|text| !text.is_empty());
        let verdict = cell(self.verdict).trim();
        let mark = mark(verdict);
        if mark.is_none() && !verdict.is_empty() {
            return Err(format!("the verdict is {verdict:?}; write pass, fail or skip"));
        }
        let digests =
            self.digests.map(|(input, behaviour)| (cell(input).trim(), cell(behaviour).trim()));
        let judged = match digests {
            None | Some(("", "")) => None,
            Some((input, behaviour)) => Some((digest(input)?, digest(behaviour)?)),
        };
        let origin = match self.origin.map_or("", cell).trim() {
            // A row without hashes names no behaviour, so it can be no approval of one.
            name if name.is_empty() || judged.is_none() => Origin::File,
            name => Origin::named(&name.to_lowercase()).ok_or_else(|| {
                format!("the origin is {name:?}; write person, or leave it empty")
            })?,
        };
        let (by, note) = (remark(self.by), remark(self.note));
        Ok(LabelRow { line: row.line, run: text(self.run), mark, origin, by, note, judged })
    }
}

/// A table of verdicts, read whole.
struct VerdictTable<'p> {
    path: &'p Path,
    /// Empty if there is none.
    header: Row,
    has_title: bool,
    columns: LabelColumns,
    rows: Vec<Row>,
}

impl<'p> VerdictTable<'p> {
    fn read(path: &'p Path, text: &str) -> Result<Self, Error> {
        let table = Table::open(path, text.as_bytes(), start)?;
        let (header, has_title) = (table.header().clone(), table.header_below_title().is_some());
        let columns = match LabelColumns::named_by(&header) {
            Some(columns) => columns,
            None if table.is_headless() => LabelColumns::BARE,
            None => {
                let problem = "there is no header with the columns run and verdict; \
                               give CSV that starts with `run,verdict`, or JUnit XML";
                return Err(Error::at_line(path, header.line.max(1), problem));
            }
        };
        let count =
            |name: String| header.cells.iter().filter(|other| plain_name(other) == name).count();
        for name in [columns.run, columns.verdict].iter().filter_map(|&at| header.cells.get(at)) {
            if count(plain_name(name)) > 1 {
                let problem = format!("two columns are named {name:?}; rename one");
                return Err(Error::at_line(path, header.line, problem));
            }
        }
        // Files that were joined end to end repeat their header.
        let rows = table.filter(|row| !row.as_ref().is_ok_and(|row| row.cells == header.cells));
        let rows = rows.collect::<Result<_, _>>()?;
        Ok(Self { path, header, has_title, columns, rows })
    }

    fn at_line(&self, line: u64, problem: impl Into<String>) -> Error {
        Error::at_line(self.path, line, problem)
    }

    fn label_rows(&self, entries: &[Entry]) -> Result<Vec<LabelRow>, Error> {
        let run = |cell: &str| row::named(entries, cell).map(|entry| entry.id);
        self.refuse_rival(self.columns.run, RUN, run)?;
        self.refuse_rival(self.columns.verdict, VERDICT, |cell| mark(cell.trim()))?;
        let read = |row: &Row| self.columns.read(row).map_err(|why| self.at_line(row.line, why));
        let mut rows = self.rows.iter().map(read).collect::<Result<Vec<_>, _>>()?;
        row::resolve(self.path, &mut rows, entries)?;
        Ok(rows)
    }

    /// Refuses a second column with one of these names, if `read` understands most of its cells
    /// and they differ from those of the `chosen` one: `id` may number the rows, or `input` may.
    fn refuse_rival<T: PartialEq>(
        &self,
        chosen: usize,
        names: &[&str],
        read: impl Fn(&str) -> Option<T>,
    ) -> Result<(), Error> {
        let is_among = |names: &[&str], name: &str| names.contains(&plain_name(name).as_str());
        let Some(own) = self.header.cells.get(chosen).filter(|own| !is_among(PLAIN_NAMES, own))
        else {
            return Ok(());
        };
        let value = |row: &Row, at: usize| read(row.cells.get(at)?);
        let header = self.header.cells.iter().enumerate();
        for (at, rival) in header.filter(|(_, name)| is_among(names, name)) {
            let is_filled =
                |row: &&Row| row.cells.get(at).is_some_and(|cell| !cell.trim().is_empty());
            let understood = || self.rows.iter().filter(|row| value(row, at).is_some());
            if 2 * understood().count() >= self.rows.iter().filter(is_filled).count()
                && understood().any(|row| value(row, at) != value(row, chosen))
            {
                let wanted = names[0];
                let problem = format!(
                    "both {own:?} and {rival:?} may hold the {wanted}; rename the right one to \
                     `{wanted}`"
                );
                return Err(self.at_line(self.header.line, problem));
            }
        }
        Ok(())
    }

    /// The first thing that an export of its labels would not have.
    fn surplus(&self) -> Option<Error> {
        if self.has_title {
            return Some(self.at_line(1, "there is text above the header"));
        }
        let names: Vec<_> = self.header.cells.iter().map(|name| plain_name(name)).collect();
        for (at, name) in names.iter().enumerate() {
            let mut cells =
                self.rows.iter().filter_map(|row| row.cells.get(at)).map(|cell| cell.trim());
            let is_exported = match name.as_str() {
                "" => cells.all(str::is_empty),
                _ if names[..at].contains(name) => false,
                "origin" => cells
                    .all(|cell| cell.is_empty() || Origin::named(&cell.to_lowercase()).is_some()),
                "input_hash" | "behaviour_hash" => self.columns.digests.is_some(),
                name => HEADER.contains(&name),
            };
            if !is_exported {
                let (number, name) = (at + 1, &self.header.cells[at]);
                let problem = format!("column {number}, {name:?}, is not as in an export");
                return Some(self.at_line(self.header.line, problem));
            }
        }
        let is_blank = |row: &&Row| {
            row.cells.get(self.columns.verdict).is_none_or(|cell| cell.trim().is_empty())
        };
        self.rows.iter().find(is_blank).map(|row| self.at_line(row.line, "this row has no verdict"))
    }
}

/// A row that has a verdict has its run's exact name, if `entries` has that run.
pub(super) fn label_rows(
    path: &Path,
    text: &str,
    entries: &[Entry],
) -> Result<Vec<LabelRow>, Error> {
    VerdictTable::read(path, text)?.label_rows(entries)
}

/// Like [`label_rows`], but it is an error if the text says anything that they leave out.
pub(super) fn rows_and_nothing_else(
    path: &Path,
    text: &str,
    entries: &[Entry],
) -> Result<Vec<LabelRow>, Error> {
    let table = VerdictTable::read(path, text)?;
    table.surplus().map_or_else(|| table.label_rows(entries), Err)
}

/// Whether it is a table of `export`'s whose verdicts are an oracle's.
pub(super) fn are_guesses(path: &Path, text: &str) -> bool {
    Table::open(path, text.as_bytes(), start).is_ok_and(|table| {
        let has =
            |wanted: &&str| table.header().cells.iter().any(|cell| plain_name(cell) == *wanted);
        ["verdict", "p_fail", "doubt", "label"].iter().all(has)
    })
}

fn start(rows: &[Row]) -> Option<TableStart> {
    if let Some(title_rows) = rows.iter().position(|row| LabelColumns::named_by(row).is_some()) {
        let holds_verdict = |row: &Row| row.cells.iter().any(|cell| mark(cell.trim()).is_some());
        let is_data = |row: &Row| row.cells.len() > 1 && holds_verdict(row);
        if !rows[..title_rows].iter().any(is_data) {
            return Some(TableStart { title_rows, headless: false, fit: (1, 0) });
        }
    }
    mark(rows.first()?.cells.get(1)?.trim())?;
    Some(TableStart { title_rows: 0, headless: true, fit: (0, 0) })
}

fn plain_name(name: &str) -> String {
    name.trim().to_lowercase().replace([' ', '-'], "_")
}

/// Not `true` or `1`: either may mean "right" or "has a bug".
fn mark(word: &str) -> Option<Mark> {
    match word.to_ascii_lowercase().as_str() {
        "pass" | "passed" | "passing" | "ok" => Some(Mark::Pass),
        "fail" | "failed" | "failing" => Some(Mark::Fail),
        "skip" | "skipped" => Some(Mark::Skip),
        _ => None,
    }
}

fn digest(cell: &str) -> Result<Digest, String> {
    let cell = cell.to_ascii_lowercase();
    let digest = cell.strip_prefix(DIGEST_PREFIX).and_then(|hex| hex.parse().ok());
    let advice = "empty both hashes to label the run as it is now";
    digest.ok_or_else(|| format!("{cell:?} is not a hash from an export; {advice}"))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn read(text: &str) -> Result<Vec<(String, Option<Mark>)>, String> {
        let rows = label_rows(Path::new("l.csv"), text, &[]).map_err(|error| error.to_string())?;
        Ok(rows.into_iter().map(|row| (row.run, row.mark)).collect())
    }

    #[test]
    fn a_table_reads_the_same_however_it_was_saved() {
        let wanted =
            vec![("a b".to_owned(), Some(Mark::Pass)), ("007".to_owned(), Some(Mark::Fail))];
        for text in [
            "run,verdict\na b,pass\n007,fail",
            "a b,pass\n007,fail\n",
            "My labels, May\r\n\r\nRun;Verdict;\r\n\"a b\";PASS;\r\n;;\r\n007; Failed ;\r\n",
            "sep=\t\nlabel\tinput\trun name\npassed\t1\ta b\nfail\t2\t007\n",
            "run, verdict\ra b, pass\r007, fail\r",
            "run,verdict\na b,pass\nrun,verdict\n007,fail\n",
        ] {
            assert_eq!(read(text).as_ref(), Ok(&wanted), "{text:?}");
        }
    }

    #[test]
    fn a_malformed_row_names_its_line() {
        for (text, wanted) in [
            ("run,verdict\r\n\r\n\r\na,true\r\n", "line 4: the verdict is \"true\""),
            ("run,verdict\n\"a\nb\",pass\nc\n", "line 4: this row is too short"),
            ("run,verdict\na,b,pass\n", "line 2: this row has more than 2 cells"),
            ("run,verdict\n\"a,pass\nb,fail\n", "line 2: a quote opens here"),
            ("run,verdict,Verdict\na,pass,fail\n", "line 1: two columns are named"),
            ("a,pass\nrun,verdict\nb,fail\n", "line 2: the verdict is \"verdict\""),
            ("run,status,result\na,ok,fail\n", "line 1: both \"status\" and \"result\""),
            ("x,y\n1,2\n", "line 1: there is no header"),
            ("", "line 1: there is no header"),
        ] {
            let error = read(text).unwrap_err();
            assert!(error.contains(wanted), "{text:?} gave {error}");
        }
    }

    #[test]
    fn only_a_row_with_hashes_has_the_origin_that_it_says() {
        let rows = "a,pass,person,,,h1,h2\nb,pass,person,,,,\nc,pass,boss,,,,\nd,pass,file,,,h1,\
                    h2\ne,pass,,,,h1,h2";
        let rows =
            label_rows(Path::new("l.csv"), &format!("{}\n{rows}", HEADER.join(",")), &[]).unwrap();
        let origins: Vec<_> = rows.iter().map(|row| row.origin.name()).collect();
        assert_eq!(origins, ["person", "file", "file", "file", "file"]);
    }

    proptest! {
        #[test]
        fn any_text_gives_rows_on_its_own_lines_or_an_error(body in "(a|pass|[,;\"\n\r ]){0,30}") {
            let text = format!("run,verdict\n{body}");
            for row in label_rows(Path::new("l.csv"), &text, &[]).unwrap_or_default() {
                prop_assert!((2..=text.lines().count() as u64).contains(&row.line));
            }
        }
    }
}
