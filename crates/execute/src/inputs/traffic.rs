//! Requests to replay: those of a HAR file, or those of a session that a store keeps.

use std::path::Path;

use runsayer_files::har::{self, HarFile};
use runsayer_job::{Error, Observer, SilentObserver, Warning};
use runsayer_record::http::{Body, Exchange, Request};
use runsayer_record::{Case, Program, RecordingSetup, placeholders};
use runsayer_store::{InputSource, Recording, RecordingId, RowFile, Store};
use runsayer_trace::{Split, mask, revealed};

use super::digest_of_file;

/// A browser's file names dozens of other hosts.
const MOST_KINDS_SHOWN: usize = 6;

#[derive(Debug)]
pub(crate) struct Traffic {
    pub exchanges: Vec<Exchange>,
    pub file: Option<RowFile>,
}

/// The HAR file that a recording replayed, from its folder.
pub(crate) fn file_of(recording: &Recording) -> Option<&Path> {
    let path = recording.inputs.as_ref().map(InputSource::path);
    path.filter(|path| recording.capture.split.is_some() && har::is_har(path))
}

impl Traffic {
    pub fn open(path: &Path, observer: &dyn Observer) -> Result<Self, Error> {
        let HarFile { exchanges, left_out, .. } = HarFile::read(path)?;
        let mut kinds = Vec::from_iter(left_out);
        kinds.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
        let rest = kinds.split_off(kinds.len().min(MOST_KINDS_SHOWN));
        let rest = rest.into_iter().map(|(_, count)| count).reduce(|sum, count| sum + count);
        let kinds = kinds.into_iter().chain(rest.map(|count| ("others".to_owned(), count)));
        let entries =
            Vec::from_iter(kinds.map(|(kind, count)| format!("{count} {kind}"))).join(", ");
        if !entries.is_empty() {
            let own = exchanges[0].request.headers.get("host");
            let entries = format!("{entries}; {} for {own} are", exchanges.len());
            observer.warn(&Warning::EntriesSkipped { path: path.into(), entries });
        }
        let digest = digest_of_file(path).map_err(Error::reading(path))?;
        // The command runs once for all of it.
        let file = RowFile { digest, rows: 1 };
        Ok(Self { exchanges, file: Some(file) })
    }

    /// The requests that a recording got. A file still has their secrets.
    pub fn of_recording(
        store: &Store,
        id: RecordingId,
        recording: &Recording,
    ) -> Result<Self, Error> {
        match file_of(recording) {
            // Its warnings were given when it was recorded.
            Some(path) => Self::open(&recording.folder.join(path), &SilentObserver::default()),
            None => Self::of_sessions(store, [id]),
        }
    }

    /// Every run of these recordings of requests, in order. None is sent with a mask for a secret.
    pub fn of_sessions(
        store: &Store,
        recordings: impl IntoIterator<Item = RecordingId>,
    ) -> Result<Self, Error> {
        let entries: Vec<_> =
            recordings.into_iter().map(|id| store.entries_in(id)).collect::<Result<_, _>>()?;
        let mut exchanges = Vec::new();
        for entry in entries.iter().flatten() {
            let stored = store.input(entry)?;
            let input = revealed(&stored, &[]);
            let request = Request::of_json(&input).unwrap_or_default();
            let obstacle = match request.body {
                _ if mask::is_in(&input) || request.method.is_empty() => Some(
                    "the request had a secret, which was not stored, so it was not sent again; \
                          record with a HAR file as --inputs",
                ),
                Body::Unread(_) => {
                    Some("the request's body was not stored, so it was not sent again")
                }
                Body::Bytes(_) => None,
            };
            exchanges.push(Exchange { request, response: None, obstacle });
        }
        Ok(Self { exchanges, file: None })
    }

    /// Each is named by its number, and has its secrets.
    pub(super) fn cases(&self) -> impl Iterator<Item = Case> {
        self.exchanges.iter().zip(1..).map(|(exchange, number): (_, usize)| Case {
            name: number.to_string(),
            input: exchange.request.json(),
            ..Case::default()
        })
    }

    /// Refuses the options that make no sense for a server.
    pub fn check(setup: &RecordingSetup) -> Result<(), Error> {
        let Program::Command(words) = &setup.program else {
            return Err(Error::usage(
                "requests are replayed to a server; give the command that starts it, and no --call",
            ));
        };
        let is_a_file = |name: Vec<u8>| name.is_empty() || name == b"out";
        let problem = match setup.capture.split {
            Some(Split::Rows(_)) => "a server writes no table; drop --rows",
            _ if setup.repeat > 1 => "requests are replayed once, in order; drop --repeat",
            _ if words.iter().flat_map(|word| placeholders(word)).any(is_a_file) => {
                "the server gets its requests by HTTP; take {} and {out} out of the command"
            }
            _ => return Ok(()),
        };
        Err(Error::usage(problem))
    }
}
