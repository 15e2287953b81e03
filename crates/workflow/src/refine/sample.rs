//! The runs that are learned from while inputs are made: some of the store's, and those that were
//! kept.

use std::collections::{BTreeSet, HashMap};

use runsayer_analysis::pool::{prior_for, shuffle_by_name};
use runsayer_job::crash::Crash;
use runsayer_job::each_run::each_run;
use runsayer_job::{Error, Observer};
use runsayer_learn::{CandidateSpace, FactFamily, FactMatrix, RowLabel, RunFacts};
use runsayer_store::{Entry, Mark, Store};
use runsayer_trace::{Digest, Run, SiteRef, Units, Value, Verdict};

use super::runner::{InputRunner, TriedInput};
use super::seeds::SeedRuns;

/// Of the user's runs that have no label, of the labelled ones, and of those that were made
/// earlier.
const MOST_OF_A_KIND: usize = 400;
/// A larger input is not edited.
const LARGEST_PARENT: usize = 256 << 10;

#[derive(Default)]
pub(super) struct TrainingSample {
    /// By row.
    pub members: Vec<SampleRow>,
    pub matrix: FactMatrix,
    pub labels: Vec<RowLabel>,
    /// Those that the stored runs reached.
    pub sites: BTreeSet<SiteRef>,
    /// The switches of the functions that those runs entered the program by, each set the other
    /// way.
    pub switches: BTreeSet<(String, bool)>,
    rows: HashMap<Digest, usize>,
    space: Option<CandidateSpace>,
}

pub(super) struct SampleRow {
    pub name: String,
    pub is_generated: bool,
    /// None if it is too large.
    pub input: Option<Vec<u8>>,
    pub crash: Option<u64>,
    /// It may still be asked about.
    pub is_open: bool,
}

fn switches(run: &Run, units: &Units) -> Vec<(String, bool)> {
    let outermost = run.trace.calls(units).into_iter().filter(|call| call.caller.is_none());
    let flipped = |(site, value): (SiteRef, &Value)| match value {
        Value::Bool(truth) => Some((units.site(site).text.clone(), !truth)),
        _ => None,
    };
    outermost.flat_map(|call| call.arguments).filter_map(flipped).collect()
}

impl TrainingSample {
    pub fn read(
        seeds: &SeedRuns,
        runner: &InputRunner,
        store: &Store,
        observer: &dyn Observer,
    ) -> Result<Self, Error> {
        let mut entries = seeds.entries.clone();
        shuffle_by_name(&mut entries);
        // Failing runs are scarce, so they come first among the labelled ones.
        let kind = |entry: &Entry| match entry.verdict().is_some() || entry.id == seeds.example.id {
            true => 1,
            false => 2 * usize::from(entry.is_generated()),
        };
        entries.sort_by_key(|entry| {
            (kind(entry), entry.id != seeds.example.id, entry.verdict() != Some(Verdict::Fail))
        });
        let kinds = entries.chunk_by(|a, b| kind(a) == kind(b));
        let entries: Vec<_> =
            kinds.flat_map(|same| same.iter().take(MOST_OF_A_KIND)).cloned().collect();

        let (reader, mut sample) = (&runner.reader, Self::default());
        let read = |entry: &Entry, run: &Run| {
            let crash = Crash::of(run, reader.code.units()).map(|crash| crash.cause());
            let sites: Vec<_> = run.trace.summaries.iter().map(|summary| summary.site).collect();
            let facts = reader.read(entry, run, FactFamily::all())?;
            Ok((facts, run.input.clone(), crash, sites, switches(run, reader.code.units())))
        };
        observer.start("reading runs", Some(entries.len()));
        each_run(store, &entries, reader.code.units(), observer, read, |entry, read| {
            let Some((facts, input, crash, sites, switches)) = read else { return };
            let row = sample.push(entry.name.clone(), entry.is_generated(), input, crash, &facts);
            sample.sites.extend(sites);
            sample.switches.extend(switches);
            if entry.label.any().is_some_and(|label| label.mark == Mark::Skip)
                || entry.verdict().is_some()
            {
                sample.close(row, entry.verdict());
            }
        })?;
        Ok(sample)
    }

    fn push(
        &mut self,
        name: String,
        is_generated: bool,
        input: Vec<u8>,
        crash: Option<u64>,
        facts: &RunFacts,
    ) -> usize {
        self.rows.entry(Digest::of(&input)).or_insert(self.members.len());
        let input = Some(input).filter(|input| input.len() <= LARGEST_PARENT);
        self.members.push(SampleRow { name, is_generated, input, crash, is_open: true });
        self.matrix.push(facts);
        self.space = None;
        self.members.len() - 1
    }

    /// Gives its row. An input that is here already stays as it is.
    pub fn keep(&mut self, trial: TriedInput, runner: &mut InputRunner) -> usize {
        if let Some(&row) = self.rows.get(&Digest::of(&trial.run.input)) {
            return row;
        }
        let TriedInput { run, facts, crash, .. } = trial;
        let row = self.push(run.name.clone(), true, run.input.clone(), crash, &facts);
        runner.keep(run);
        row
    }

    /// The row has been asked about.
    pub fn close(&mut self, row: usize, verdict: Option<Verdict>) {
        self.members[row].is_open = false;
        self.labels.extend(verdict.map(|verdict| RowLabel::reliable(row, verdict)));
    }

    pub fn open(&self) -> Vec<usize> {
        (0..self.members.len()).filter(|&row| self.members[row].is_open).collect()
    }

    pub fn labelled(&self, verdict: Verdict) -> impl Iterator<Item = usize> {
        self.labels.iter().filter(move |label| label.verdict == verdict).map(|label| label.row)
    }

    pub fn verdict(&self, row: usize) -> Option<Verdict> {
        self.labels.iter().find(|label| label.row == row).map(|label| label.verdict)
    }

    /// It is made anew when there are new rows.
    pub fn space(&mut self) -> (&CandidateSpace, &[RowLabel]) {
        let rows = Vec::from_iter(0..self.members.len());
        let prior = prior_for(self.members.iter().map(|member| member.is_generated));
        let space = || CandidateSpace::with_prior(&self.matrix, &rows, prior);
        (self.space.get_or_insert_with(space), &self.labels)
    }
}
