//! Adding units and runs.

use runsayer_trace::{Digest, Run, Unit, Verdict};
use rusqlite::params;

use crate::{Error, Label, Origin, RecordingId, RunId, Store, Subject, blob};

impl Store {
    /// Adds a unit before the first run of the recording that refers to it.
    pub fn add_unit(&self, recording: RecordingId, unit: &Unit) -> Result<(), Error> {
        let (id, packed) = (blob::from_digest(unit.id.0), blob::pack(unit)?);
        self.write(|| {
            // Writing over a copy that differs lets a new recording mend a damaged unit.
            let upsert = "INSERT INTO units VALUES (?, ?) ON CONFLICT DO UPDATE \
                          SET unit = excluded.unit WHERE unit != excluded.unit";
            self.db.prepare_cached(upsert)?.execute(params![id, packed])?;
            let link = "INSERT OR IGNORE INTO recording_units VALUES (?, ?)";
            self.db.prepare_cached(link)?.execute([recording.0, id])?;
            Ok(())
        })
    }

    /// Makes `run` the latest of its name. A test framework's `outcome` becomes its label.
    pub fn add_run(
        &self,
        recording: RecordingId,
        run: &Run,
        outcome: Option<Verdict>,
    ) -> Result<RunId, Error> {
        let (input, behaviour) = (Digest::of(&run.input), run.behaviour.digest());
        let exit = blob::encode(&run.behaviour.exit)?;
        let abridged = run.behaviour.abridged();
        let whole = (abridged != run.behaviour).then(|| blob::pack(&run.behaviour)).transpose()?;
        let contents = [
            blob::pack(&abridged)?,
            blob::pack(&run.stderr.abridged())?,
            blob::pack(&run.input)?,
            blob::pack(&run.trace)?,
        ];
        self.write(|| {
            let insert = "INSERT INTO runs VALUES (NULL, ?, ?, ?, ?, ?, ?)";
            let id = self.db.prepare_cached(insert)?.insert(params![
                run.name,
                recording.0,
                blob::from_digest(input),
                blob::from_digest(behaviour),
                exit,
                run.complete,
            ])?;
            let insert = "INSERT INTO contents VALUES (?, ?, ?, ?, ?)";
            let columns = params![id, contents[0], contents[1], contents[2], contents[3]];
            self.db.prepare_cached(insert)?.execute(columns)?;
            if let Some(whole) = &whole {
                self.db
                    .execute("INSERT INTO whole_behaviours VALUES (?, ?)", params![id, whole])?;
            }
            self.set_provenance(RunId(id), &run.provenance)?;
            self.set_aliases(RunId(id), &run.aliases)?;
            if let Some(verdict) = outcome {
                let subject = Subject { run: Some(RunId(id)), input, behaviour };
                self.append(&run.name, &Label::new(subject, verdict.into(), Origin::Framework))?;
            }
            Ok(RunId(id))
        })
    }
}
