//! The ways for a run to end that need a passing label of their own before any such run passes.

use std::collections::BTreeMap;

use runsayer_job::Error;
use runsayer_job::crash::{self, Crash};
use runsayer_job::each_run::recordings;
use runsayer_store::{Entry, Recording, RecordingId, Store};
use runsayer_trace::{Outcome, SiteKind, Split};

pub(crate) struct UnusualEndings<'s> {
    store: &'s Store,
    recordings: BTreeMap<RecordingId, Recording>,
}

impl<'s> UnusualEndings<'s> {
    pub fn new(store: &'s Store, entries: &[Entry]) -> Result<Self, Error> {
        Ok(Self { store, recordings: recordings(store, entries)? })
    }

    /// A kind of crash, or that a row was dropped, invented or multiplied. None for any other run.
    pub fn kind_of(&self, entry: &Entry) -> Option<String> {
        let Some(Split::Rows(_)) = self.recordings[&entry.recording].capture.split else {
            return Crash::kind_of(self.store, entry);
        };
        let (input, behaviour) = (self.store.input(entry).ok()?, self.store.behaviour(entry).ok()?);
        match [&input, &behaviour.output().start].map(|json| row_count(json)) {
            [_, 0] => {
                let decision =
                    self.last_decision(entry).map(|decision| format!(" after {decision}"));
                Some(format!("dropped{}", decision.unwrap_or_default()))
            }
            [0, _] => Some("a row that the input lacks".to_owned()),
            [given, written] => (written > given).then(|| "more rows than it was given".to_owned()),
        }
    }

    /// That some rows are rightly filtered out says nothing of those that are lost elsewhere.
    fn last_decision(&self, entry: &Entry) -> Option<String> {
        let units = self.store.units([entry]).ok()?;
        let trace = self.store.run(entry, &units).ok()?.trace;
        trace.events.iter().rev().find_map(|event| {
            let site = units.site(trace.summary(event.site).site);
            let (code, way) = (crash::clipped(&site.text), event.outcome == Outcome::TRUE);
            (site.kind == SiteKind::Branch).then(|| format!("`{code}` was {way}"))
        })
    }
}

fn row_count(json: &[u8]) -> usize {
    match json {
        b"null" => 0,
        [b'[', ..] => {
            serde_json::from_slice::<Vec<serde::de::IgnoredAny>>(json).map_or(1, |rows| rows.len())
        }
        _ => 1,
    }
}
