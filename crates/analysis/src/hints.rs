//! What the user knows: facts to ignore, and facts of their own.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use regex::RegexSet;
use runsayer_execute::config::{self, ProjectConfig};
use runsayer_execute::labeller::Checker;
use runsayer_execute::secrets;
use runsayer_job::each_run::recordings;
use runsayer_job::{Error, Observer, Warning};
use runsayer_learn::{
    CodeIndex, FactDescription, FactFamily, FactFilter, FactId, FactSelection, RunFacts, UserFact,
};
use runsayer_oracle::OracleFacts;
use runsayer_store::{Entry, Recording, RecordingId, Store};
use runsayer_trace::{Digest, Run};

/// Of those to ignore.
pub(crate) const MOST_PATTERNS: usize = 256;

/// What `--ignore` and `--fact` say.
#[derive(Debug, Default)]
pub struct Hints {
    ignore: RegexSet,
    /// A command comes with the way to run it.
    facts: Vec<(UserFact, Option<Checker>)>,
}

impl Hints {
    /// Those of the nearest `runsayer.toml`, and these as well.
    pub fn new(ignore: &[String], facts: &[String], working_folder: &Path) -> Result<Self, Error> {
        let config = ProjectConfig::find(working_folder)?.unwrap_or_default();
        let ignore = Vec::from_iter(config.ignore.iter().chain(ignore));
        if ignore.len() > MOST_PATTERNS {
            return Err(Error::usage(format!(
                "there are more than {MOST_PATTERNS} patterns to ignore; give fewer"
            )));
        }
        for pattern in &ignore {
            config::ignore_pattern(pattern).map_err(Error::Usage)?;
        }
        let ignore = RegexSet::new(ignore).map_err(|_| {
            Error::usage("together, the patterns to ignore are too large; give simpler ones")
        })?;
        let mut hints = Self { ignore, facts: Vec::new() };
        let from_flags = facts.iter().map(|text| (text, working_folder));
        let from_file = config.facts.iter().map(|text| (text, config.folder.as_path()));
        for (text, folder) in from_flags.chain(from_file) {
            hints.add(config::user_fact(text).map_err(Error::Usage)?, folder.into())?;
        }
        tracing::debug!(ignored = hints.ignore.len(), facts = hints.facts.len(), "read the hints");
        Ok(hints)
    }

    fn add(&mut self, fact: UserFact, folder: PathBuf) -> Result<(), Error> {
        let checker = match &fact {
            UserFact::Command(command) => Some(Checker::new(command, folder)?),
            _ => None,
        };
        let fact = without_secrets(fact);
        if self.facts.iter().any(|(known, _)| *known == fact) {
            return Ok(());
        }
        if self.facts.len() == OracleFacts::MOST_USER_FACTS {
            let most = OracleFacts::MOST_USER_FACTS;
            return Err(Error::usage(format!("there are more than {most} facts; give fewer")));
        }
        self.facts.push((fact, checker));
        Ok(())
    }

    pub(crate) fn without_facts(&self) -> Self {
        Self { ignore: self.ignore.clone(), facts: Vec::new() }
    }

    /// Without the user's facts.
    pub(crate) fn also_ignoring(&self, pattern: &str) -> Self {
        let patterns = self.ignore.patterns().iter().map(String::as_str).chain([pattern]);
        let ignore = RegexSet::new(patterns).unwrap_or_else(|_| self.ignore.clone());
        Self { ignore, facts: Vec::new() }
    }

    pub(crate) fn facts(&self) -> impl Iterator<Item = &UserFact> {
        self.facts.iter().map(|(fact, _)| fact)
    }

    pub(crate) fn filter(&self) -> FactFilter {
        FactFilter::new(self.ignore.clone())
    }

    /// Those of the user's facts.
    pub fn ids(&self) -> Vec<FactId> {
        self.facts().map(UserFact::id).collect()
    }

    pub(crate) fn descriptions(&self) -> impl Iterator<Item = FactDescription> {
        self.facts().map(UserFact::description)
    }

    /// None unless the user gave this very command.
    pub(crate) fn checker(&self, command: &str) -> Option<&Checker> {
        let wanted = without_secrets(UserFact::Command(command.to_owned()));
        self.facts.iter().find(|(fact, _)| *fact == wanted)?.1.as_ref()
    }

    /// It changes with the hints, and with any file that a command names, such as its script.
    pub(crate) fn digest(&self) -> Digest {
        let ignore =
            self.ignore.patterns().iter().map(|pattern| format!("ignore:{pattern}").into_bytes());
        let facts = self.facts().map(|fact| fact.to_string().into_bytes());
        let named = self.facts.iter().flat_map(|(_, checker)| checker).flat_map(Checker::files);
        Digest::of_parts(ignore.chain(facts).chain(named.filter_map(|path| fs::read(path).ok())))
    }
}

/// A fact is written into the oracle.
fn without_secrets(fact: UserFact) -> UserFact {
    match fact {
        UserFact::Command(command) => UserFact::Command(secrets::shown_command(&command)),
        other => other,
    }
}

pub(crate) fn warn_of_idle_patterns(patterns: &[String], observer: &dyn Observer) {
    for pattern in patterns {
        observer.warn(&Warning::IdleIgnore { pattern: pattern.clone() });
    }
}

/// Gives runs the facts that a learner may see.
pub struct FactReader<'r> {
    pub code: CodeIndex,
    hints: &'r Hints,
    filter: FactFilter,
    recordings: BTreeMap<RecordingId, Recording>,
    observer: &'r dyn Observer,
}

impl<'r> FactReader<'r> {
    /// What differs between two recordings of any of `entries` is left out.
    pub fn new(
        store: &Store,
        entries: &[Entry],
        hints: &'r Hints,
        observer: &'r dyn Observer,
    ) -> Result<Self, Error> {
        Self::for_families(FactFamily::all(), store, entries, hints, observer)
    }

    pub(crate) fn ignore(&mut self, pattern: &str) {
        self.filter.add_pattern(pattern);
    }

    pub fn warn_of_idle_patterns(&self) {
        warn_of_idle_patterns(&self.idle_patterns(), self.observer);
    }

    /// The patterns to ignore that matched no fact of the runs read so far.
    pub(crate) fn idle_patterns(&self) -> Vec<String> {
        self.filter.idle_patterns().map(str::to_owned).collect()
    }

    /// It must be asked for no others.
    pub fn for_families(
        families: &[&'static FactFamily],
        store: &Store,
        entries: &[Entry],
        hints: &'r Hints,
        observer: &'r dyn Observer,
    ) -> Result<Self, Error> {
        let code = CodeIndex::new(&store.units(entries)?);
        let mut filter = hints.filter();
        for [run, rerun] in store.twins(entries, code.units()) {
            if run.complete && rerun.complete {
                let facts = |run| RunFacts::of(run, &code, families);
                let (first, second) = rayon::join(|| facts(&run), || facts(&rerun));
                filter.add_differences(&first, &second);
            }
        }
        Ok(Self { code, hints, filter, recordings: recordings(store, entries)?, observer })
    }

    pub fn read(
        &self,
        entry: &Entry,
        run: &Run,
        families: &[&'static FactFamily],
    ) -> Result<RunFacts, Error> {
        self.with_user_facts(RunFacts::without(&self.filter, run, &self.code, families), entry, run)
    }

    /// Quicker, for a run that is only asked about facts that have passed the filter.
    pub fn read_selected(
        &self,
        entry: &Entry,
        run: &Run,
        selection: &FactSelection,
    ) -> Result<RunFacts, Error> {
        self.with_user_facts(selection.facts(run, &self.code), entry, run)
    }

    fn with_user_facts(
        &self,
        mut facts: RunFacts,
        entry: &Entry,
        run: &Run,
    ) -> Result<RunFacts, Error> {
        for (fact, checker) in &self.hints.facts {
            let recording = &self.recordings[&entry.recording];
            let holds = match checker {
                Some(checker) => checker.accepts(run, recording, self.observer.stop())?,
                None => fact.matches(run),
            };
            if holds == Some(true) {
                facts.add(fact);
            }
        }
        Ok(facts)
    }
}

/// The families whose facts a tree may ask about.
pub fn tree_families() -> Vec<&'static FactFamily> {
    FactFamily::all().iter().copied().filter(|family| family.in_tree).collect()
}
