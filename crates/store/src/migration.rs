//! Bringing a store of an earlier format up to date.

use std::collections::HashMap;

use runsayer_trace::{Digest, Exit, Provenance, Repetition};

use crate::{Error, RunId, Store, blob};

const FORMAT_2: &str = include_str!("format_2.sql");
const FORMAT_3: &str = include_str!("format_3.sql");

struct OldRun {
    id: RunId,
    name: String,
    input: Digest,
    is_test: bool,
}

impl Store {
    /// With `is_temporary`, the file stays as it is, and only this connection sees the new tables.
    pub(crate) fn migrate(&self, from: u32, is_temporary: bool) -> Result<(), Error> {
        let create = if is_temporary { "CREATE TEMP TABLE" } else { "CREATE TABLE" };
        let add_tables = |sql: &str| self.db.execute_batch(&sql.replace("CREATE TABLE", create));
        if from < 2 {
            add_tables(FORMAT_2)?;
            self.add_provenances()?;
        }
        if from < 3 {
            add_tables(FORMAT_3)?;
        }
        Ok(())
    }

    fn add_provenances(&self) -> Result<(), Error> {
        let query = "SELECT EXISTS (SELECT 1 FROM labels WHERE origin = 'mutant')";
        let has_mutants: bool = self.db.query_row(query, [], |row| row.get(0))?;
        let query = "SELECT id, name, input_digest, exit FROM runs ORDER BY id";
        let runs: Vec<_> = self.select(query, [], |row| {
            let exit = row.get::<_, Vec<u8>>(3).ok().and_then(|exit| blob::decode(&exit).ok());
            Ok(OldRun {
                id: RunId(row.get(0)?),
                name: row.get(1)?,
                input: blob::to_digest(row.get(2)?),
                is_test: matches!(exit, Some(Exit::Test(_))),
            })
        })?;
        let latest: HashMap<_, _> = runs.iter().map(|run| (run.name.as_str(), run)).collect();
        runs.iter().try_for_each(|run| {
            self.set_provenance(run.id, &provenance_by_name(run, &latest, has_mutants))
        })
    }
}

/// Format 1 told where a run came from by its name alone.
fn provenance_by_name(
    run: &OldRun,
    latest: &HashMap<&str, &OldRun>,
    has_mutants: bool,
) -> Provenance {
    if has_mutants {
        let (fault, case) = run.name.split_once('/').unwrap_or((&run.name, ""));
        let parent = (fault != "original").then(|| format!("original/{case}"));
        return Provenance::Mutant { fault: fault.to_owned(), parent };
    }
    if run.name.starts_with(&format!("refined/{}", run.input)) {
        return Provenance::Generated(None);
    }
    let stem = run.name.trim_end_matches(|last: char| last.is_ascii_digit());
    let repeats = |(kind, mark)| {
        let original = latest.get(stem.strip_suffix(mark).filter(|_| stem != run.name)?)?;
        let is_same_case = kind == Repetition::Attempt && run.input == original.input;
        (run.is_test || original.is_test || is_same_case)
            .then(|| Provenance::Repeated(kind, original.name.clone()))
    };
    let marks = [(Repetition::Attempt, '#'), (Repetition::Example, '@')];
    marks.into_iter().find_map(repeats).unwrap_or_default()
}
