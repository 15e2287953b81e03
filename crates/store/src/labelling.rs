//! Writing labels, and reading their history.

use runsayer_trace::{Digest, Redaction};
use rusqlite::{Row, params};

use crate::{Error, Label, LabelSubject, Mark, Origin, RunId, Store, blob};

impl Store {
    /// Gives each named run its label: all or none, and on the disk when it returns.
    pub fn add_labels<'l>(
        &self,
        labels: impl IntoIterator<Item = (&'l str, &'l Label)>,
    ) -> Result<(), Error> {
        let append = |(name, label)| self.append(name, &self.bound_to_code(label)?);
        self.write_durably(|| labels.into_iter().try_for_each(append))
    }

    /// Gives the labels of one input to its new name, for each `(from, to, input)`.
    pub fn move_labels(&self, moves: &[(&str, &str, Digest)]) -> Result<(), Error> {
        let rename = |&(from, to, input): &(&str, &str, Digest)| {
            let update = "UPDATE labels SET name = ? WHERE name = ? AND input_digest = ?";
            self.execute(update, params![to, from, blob::from_digest(input)])
        };
        self.write_durably(|| moves.iter().try_for_each(rename))
    }

    /// Every label that the name was ever given, oldest first.
    pub fn history(&self, name: &str) -> Result<Vec<Label>, Error> {
        let query = "SELECT run, input_digest, behaviour_digest, mark, origin, author, note, given, \
                     places FROM labels LEFT JOIN label_places ON label = id WHERE name = ? ORDER BY id";
        self.select(query, [name], |row| read_label(name, row).map(without_secrets))
    }

    /// The names that were ever labelled, in the order of their latest labels.
    pub fn names_as_labelled(&self) -> Result<Vec<String>, Error> {
        let query = "SELECT name FROM labels GROUP BY name ORDER BY max(id)";
        self.select(query, [], |row| Ok(row.get(0)?))
    }

    /// Repeating the last label adds nothing, so a suite recorded daily keeps a short history.
    pub(crate) fn append(&self, name: &str, label: &Label) -> Result<(), Error> {
        let label = &without_secrets(label.clone());
        match self.history(name)?.last() {
            Some(last) if repeats(label, last) && !self.is_of_other_types(name, label, last) => {
                return Ok(());
            }
            Some(last) if (last.origin == Origin::Mutant) != (label.origin == Origin::Mutant) => {
                return Err(Error::MixedLabels { name: name.to_owned() });
            }
            _ => {}
        }
        self.insert_label(name, label)
    }

    /// A behaviour's digest leaves out the types of its result, which a diff asks about.
    fn is_of_other_types(&self, name: &str, label: &Label, last: &Label) -> bool {
        let run = label.subject.run.filter(|_| label.origin != Origin::Framework);
        let judged = run.and_then(|run| self.behaviour_of(run, name).ok());
        let types = judged.as_ref().and_then(|judged| judged.result_types());
        types.is_some_and(|types| self.judged_other_types(last, name, types))
    }

    pub(crate) fn insert_label(&self, name: &str, label: &Label) -> Result<(), Error> {
        let insert = "INSERT INTO labels VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?)";
        let Label { subject, mark, origin, by, note, places, given } = label;
        let (run, mark, origin) = (subject.run.map(|run| run.0), mark.name(), origin.name());
        let [input, behaviour] = [subject.input, subject.behaviour].map(blob::from_digest);
        self.execute(insert, params![name, run, input, behaviour, mark, origin, by, note, given])?;
        if places.is_empty() {
            return Ok(());
        }
        let places = serde_json::to_string(places).expect("they are texts");
        self.execute("INSERT INTO label_places VALUES (last_insert_rowid(), ?)", [places])
    }
}

/// Also for reading, since an earlier release stored them.
fn without_secrets(label: Label) -> Label {
    let masked = |text: String| Redaction::standard().text(&text).into_owned();
    Label { by: label.by.map(masked), note: label.note.map(masked), ..label }
}

fn repeats(label: &Label, last: &Label) -> bool {
    let key = |&Label { subject, mark, origin, .. }: &Label| {
        (subject.input, subject.behaviour, subject.run.is_some(), mark, origin)
    };
    key(label) == key(last)
        && label.by == last.by
        && label.places == last.places
        && (label.note.is_none() || label.note == last.note)
}

fn read_label(name: &str, row: &Row) -> Result<Label, Error> {
    let (mark, origin): (String, String) = (row.get(3)?, row.get(4)?);
    let unknown =
        |word: &str| Error::damaged(format!("a label of {name:?}"), format!("it says {word:?}"));
    let places = row.get::<_, Option<String>>(8)?;
    let places = places.map(|json| serde_json::from_str(&json).map_err(|_| unknown(&json)));
    Ok(Label {
        places: places.transpose()?.unwrap_or_default(),
        subject: LabelSubject {
            run: row.get::<_, Option<i64>>(0)?.map(RunId),
            input: blob::to_digest(row.get(1)?),
            behaviour: blob::to_digest(row.get(2)?),
        },
        mark: Mark::named(&mark).ok_or_else(|| unknown(&mark))?,
        origin: Origin::named(&origin).ok_or_else(|| unknown(&origin))?,
        by: row.get(5)?,
        note: row.get(6)?,
        given: row.get(7)?,
    })
}
