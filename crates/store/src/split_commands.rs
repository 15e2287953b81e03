//! How the commands ended whose work was split into calls, requests or rows.

use runsayer_trace::{Digest, Exit};
use rusqlite::params;

use crate::{Error, RecordingId, Store, blob};

/// One execution of a command, which has no run of its own.
#[derive(Clone, Debug, PartialEq)]
pub struct SplitCommand {
    /// The name of its input, if it had one.
    pub source: Option<String>,
    pub input: Option<Digest>,
    pub exit: Exit,
    /// Its own words, if it failed.
    pub said: String,
}

impl SplitCommand {
    pub fn name(&self) -> &str {
        self.source.as_deref().unwrap_or("main")
    }
}

impl Store {
    pub fn add_split_commands(
        &self,
        id: RecordingId,
        commands: &[SplitCommand],
    ) -> Result<(), Error> {
        let add = |SplitCommand { source, input, exit, said }: &SplitCommand| {
            let row =
                params![id.0, source, input.map(blob::from_digest), blob::encode(exit)?, said];
            self.execute("INSERT INTO split_commands VALUES (?, ?, ?, ?, ?)", row)
        };
        self.write(|| commands.iter().try_for_each(add))
    }

    pub fn split_commands(&self, id: RecordingId) -> Result<Vec<SplitCommand>, Error> {
        let query =
            "SELECT source, input_digest, exit, said FROM split_commands WHERE recording = ?";
        self.select(query, [id.0], |row| {
            let damaged = |cause| Error::damaged("a recording", cause);
            Ok(SplitCommand {
                source: row.get(0)?,
                input: row.get::<_, Option<i64>>(1)?.map(blob::to_digest),
                exit: blob::decode(&row.get::<_, Vec<u8>>(2)?).map_err(damaged)?,
                said: row.get(3)?,
            })
        })
    }
}
