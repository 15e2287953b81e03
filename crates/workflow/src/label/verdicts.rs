//! Reads a table of verdicts: one that a person wrote, or an export.

use std::path::Path;

use runsayer_store::{Mark, Origin};
use runsayer_trace::Digest;

use super::export::{DIGEST_PREFIX, unguarded};
use super::from_file::Claim;
use crate::Error;
use crate::table::{Row, Start, Table};

/// The names that a column may have; where a table has several, the earliest counts.
const RUN: &[&str] = &["run", "run_name", "run_id", "name", "test", "case", "file", "id", "input"];
const VERDICT: &[&str] = &["verdict", "label", "outcome", "status", "result"];
const NOTE: &[&str] = &["note", "notes", "comment"];

/// Where each column is.
struct Columns {
    run: usize,
    verdict: usize,
    note: Option<usize>,
    by: Option<usize>,
    origin: Option<usize>,
    /// Those of the input and the behaviour, which only an export has.
    digests: Option<(usize, usize)>,
    width: usize,
}

impl Columns {
    /// Those of a table that has no header.
    const BARE: Self =
        Self { run: 0, verdict: 1, note: None, by: None, origin: None, digests: None, width: 2 };

    fn named_by(header: &Row) -> Option<Self> {
        let names: Vec<_> = header.cells.iter().map(|name| plain_name(name)).collect();
        let find =
            |wanted: &[&str]| wanted.iter().find_map(|it| names.iter().position(|name| name == it));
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

    fn claim(&self, row: &Row) -> Result<Claim, String> {
        if row.cells.iter().skip(self.width).any(|cell| !cell.trim().is_empty()) {
            return Err(format!(
                "this row has more than {} cells; put a cell that holds the separator in double quotes",
                self.width
            ));
        }
        if row.cells.len() <= self.run.max(self.verdict) {
            return Err("this row is too short; give a run and its verdict".into());
        }
        let cell = |at: usize| row.cells.get(at).map_or("", String::as_str);
        let text = |at| if self.digests.is_some() { unguarded(cell(at)) } else { cell(at) };
        let remark =
            |at: Option<usize>| at.map(text).filter(|it| !it.is_empty()).map(str::to_owned);
        let verdict = cell(self.verdict).trim();
        let mark = mark(verdict);
        if mark.is_none() && !verdict.is_empty() {
            return Err(format!("the verdict is {verdict:?}; write pass, fail or skip"));
        }
        let origin = match self.origin.map_or("", cell).trim() {
            "" => Origin::File,
            name => Origin::named(&name.to_lowercase()).ok_or_else(|| {
                format!("the origin is {name:?}; write person, or leave it empty")
            })?,
        };
        let digests =
            self.digests.map(|(input, behaviour)| (cell(input).trim(), cell(behaviour).trim()));
        let judged = match digests {
            None | Some(("", "")) => None,
            Some((input, behaviour)) => Some((digest(input)?, digest(behaviour)?)),
        };
        let claim = Claim::new(row.line, text(self.run).to_owned(), mark, origin);
        Ok(Claim { by: remark(self.by), note: remark(self.note), judged, ..claim })
    }
}

pub(super) fn claims(path: &Path, text: &str) -> Result<Vec<Claim>, Error> {
    let table = Table::open(path, text.as_bytes(), start)?;
    let header = table.header().clone();
    let columns = match Columns::named_by(&header) {
        Some(columns) => columns,
        None if table.is_headless() => Columns::BARE,
        None => {
            let problem = "there is no header with the columns run and verdict; \
                           give CSV that starts with `run,verdict`, or JUnit XML";
            return Err(Error::at_line(path, header.line.max(1), problem));
        }
    };
    for at in [columns.run, columns.verdict] {
        let Some(name) = header.cells.get(at).filter(|_| !table.is_headless()) else { continue };
        if header.cells.iter().filter(|other| plain_name(other) == plain_name(name)).count() > 1 {
            let problem = format!("two columns are named {name:?}; rename one");
            return Err(Error::at_line(path, header.line, problem));
        }
    }
    // Files that were joined end to end repeat their header.
    let rows = table.filter(|row| !row.as_ref().is_ok_and(|row| row.cells == header.cells));
    rows.map(|row| {
        let row = row?;
        columns.claim(&row).map_err(|problem| Error::at_line(path, row.line, problem))
    })
    .collect()
}

/// Whether it is a table of `export`'s whose verdicts are an oracle's.
pub(super) fn are_guesses(path: &Path, text: &str) -> bool {
    Table::open(path, text.as_bytes(), start).is_ok_and(|table| {
        let has = |wanted: &&str| table.header().cells.iter().any(|it| plain_name(it) == *wanted);
        ["verdict", "p_fail", "doubt", "label"].iter().all(has)
    })
}

fn start(rows: &[Row]) -> Option<Start> {
    if let Some(title_rows) = rows.iter().position(|row| Columns::named_by(row).is_some()) {
        let holds_verdict = |row: &Row| row.cells.iter().any(|cell| mark(cell.trim()).is_some());
        let is_data = |row: &Row| row.cells.len() > 1 && holds_verdict(row);
        if !rows[..title_rows].iter().any(is_data) {
            return Some(Start { title_rows, headless: false, fit: (1, 0) });
        }
    }
    mark(rows.first()?.cells.get(1)?.trim())?;
    Some(Start { title_rows: 0, headless: true, fit: (0, 0) })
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
    digest.ok_or_else(|| {
        format!(
            "{cell:?} is not a hash from an export; empty both hashes to label the run as it is now"
        )
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn read(text: &str) -> Result<Vec<(String, Option<Mark>)>, String> {
        let claims = claims(Path::new("l.csv"), text).map_err(|error| error.to_string())?;
        Ok(claims.into_iter().map(|claim| (claim.run, claim.mark)).collect())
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
            ("x,y\n1,2\n", "line 1: there is no header"),
            ("", "line 1: there is no header"),
        ] {
            let error = read(text).unwrap_err();
            assert!(error.contains(wanted), "{text:?} gave {error}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn any_text_gives_claims_on_its_own_lines_or_an_error(body in "(a|pass|[,;\"\n\r ]){0,30}") {
            let text = format!("run,verdict\n{body}");
            for claim in claims(Path::new("l.csv"), &text).unwrap_or_default() {
                prop_assert!((2..=text.lines().count() as u64).contains(&claim.line));
            }
        }
    }
}
