//! What an edit has changed in the traced code, and which of that a run went through.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use runsayer_edits::CodeLiterals;
use runsayer_execute::search::{NEW, OLD, UnreachedLines};
use runsayer_execute::side_store::VersionRuns;
use runsayer_job::Error;
use runsayer_oracle::changed_functions;
use runsayer_trace::{Digest, Function, FunctionRef, SiteKey, SiteKind, Trace, Unit, Units, words};

/// What a rewriter calls the code of a file that is in no function.
const TOP_LEVEL: &str = "<module>";

pub(super) struct Patch {
    /// The base's and the new version's, as are the next two.
    pub units: [Units; 2],
    pub functions: [BTreeSet<FunctionRef>; 2],
    /// The statements that only this version has.
    statements: [HashSet<SiteKey>; 2],
    /// The qualified names of the changed functions of either version.
    pub names: BTreeSet<String>,
}

/// How far a run went into the patch.
#[derive(Clone, Default)]
pub(super) struct Reach {
    pub functions: BTreeSet<String>,
    pub statements: Vec<SiteKey>,
}

impl Patch {
    pub fn between(versions: [&VersionRuns; 2]) -> Result<Self, Error> {
        let [old, new] = versions.map(|VersionRuns { store, recorded, .. }| {
            let recordings = BTreeSet::from_iter(recorded.runs.iter().map(|entry| entry.recording));
            let ids = recordings.into_iter().map(|id| store.unit_ids(id));
            store.units_by_id(ids.collect::<Result<Vec<_>, _>>()?.into_iter().flatten().collect())
        });
        let units = [old?, new?];
        let mut functions =
            [OLD, NEW].map(|side| changed_functions(&units[1 - side], &units[side]));
        let statements = [OLD, NEW].map(|side| {
            let keys = |unit| statements_of(unit).map(|(key, ..)| key);
            let others =
                HashSet::<_>::from_iter(units[1 - side].iter().flat_map(|unit| keys(unit)));
            let own = units[side].iter().flat_map(|unit| statements_of(unit));
            let own =
                own.filter(|(key, at, _)| functions[side].contains(at) && !others.contains(key));
            own.map(|(key, ..)| key).collect()
        });
        // A method that keeps a changed constant in a field hands it to the others of its class.
        for side in [OLD, NEW] {
            let (own, others) = (&units[side], &units[1 - side]);
            let known = HashSet::<_>::from_iter(
                others
                    .iter()
                    .flat_map(|unit| &unit.functions)
                    .map(|own| (&own.name, own.fingerprint, &own.names)),
            );
            let class_of =
                |at: FunctionRef| Some((at.unit, own.function(at).name.rsplit_once('.')?.0));
            let keeps_a_constant = |at: &FunctionRef| {
                let Function { name, fingerprint, names, .. } = own.function(*at);
                known.contains(&(name, *fingerprint, names))
            };
            let classes = BTreeSet::from_iter(
                functions[side].iter().copied().filter(keeps_a_constant).filter_map(class_of),
            );
            let all = own.iter().flat_map(|unit| functions_of(unit));
            functions[side].extend(
                all.filter(|&at| class_of(at).is_some_and(|class| classes.contains(&class))),
            );
        }
        // Where only a file's top level changed, or a function went, any of its functions may show it.
        let paths = |side: usize| {
            BTreeSet::from_iter(
                functions[side].iter().map(|at| units[side].unit(at.unit).path.clone()),
            )
        };
        let edited = &paths(OLD) | &paths(NEW);
        for side in [OLD, NEW] {
            functions[side].retain(|&at| units[side].function(at).name != TOP_LEVEL);
        }
        if functions[NEW].is_empty() {
            for side in [OLD, NEW] {
                let all = units[side]
                    .iter()
                    .filter(|unit| edited.contains(&unit.path))
                    .flat_map(|unit| functions_of(unit));
                functions[side]
                    .extend(all.filter(|&at| units[side].function(at).name != TOP_LEVEL));
            }
        }
        let names = [OLD, NEW].into_iter().flat_map(|side| {
            Vec::from_iter(functions[side].iter().map(|&at| units[side].qualified_name(at)))
        });
        Ok(Self { names: names.collect(), units, functions, statements })
    }

    /// The files of each version that have a changed function, in the order of their paths.
    fn files(&self, side: usize) -> Vec<&Unit> {
        let ids = BTreeSet::from_iter(self.functions[side].iter().map(|at| at.unit));
        let mut files = Vec::from_iter(ids.into_iter().map(|id| self.units[side].unit(id)));
        files.sort_by_key(|unit| (&unit.path, &unit.qualifier));
        files
    }

    pub fn first_file(&self) -> Option<&Unit> {
        self.files(NEW).first().copied()
    }

    /// Comments and layout do not count.
    pub fn digest(&self) -> Digest {
        let mut parts = BTreeSet::new();
        for side in [OLD, NEW] {
            let definitions = self.units[side]
                .iter()
                .flat_map(|unit| unit.functions.iter().chain(&unit.constants));
            parts.extend(definitions.map(|own| (side, own.fingerprint, &own.names)));
        }
        let is_shared = |&(side, fingerprint, names): &(usize, _, _)| {
            parts.contains(&(1 - side, fingerprint, names))
        };
        Digest::of_parts(
            parts.iter().filter(|part| !is_shared(part)).map(|part| format!("{part:?}")),
        )
    }

    pub fn literals(&self) -> CodeLiterals {
        let lines = [OLD, NEW].map(|side| {
            let sources =
                BTreeMap::from_iter(self.units[side].iter().map(|unit| (&unit.path, &unit.source)));
            let lines = sources
                .into_iter()
                .flat_map(|(path, source)| source.lines().map(move |line| (path, line.trim())));
            BTreeSet::from_iter(lines)
        });
        let [removed, added] = [OLD, NEW].map(|side| {
            Vec::from_iter(lines[side].difference(&lines[1 - side]).map(|&(_, line)| line))
        });
        // The changed functions, the constants that they use, and what the edited lines call.
        let changed =
            Vec::from_iter(self.functions[NEW].iter().map(|&at| self.units[NEW].function(at)));
        let used =
            BTreeSet::from_iter(changed.iter().flat_map(|own| &own.names).map(String::as_str));
        let called = BTreeSet::from_iter(removed.iter().chain(&added).flat_map(|line| words(line)));
        let (mut around, mut units) = (Vec::new(), Vec::from_iter(self.units[NEW].iter()));
        units.sort_by_key(|unit| (&unit.path, &unit.qualifier));
        for unit in units {
            let is_among = |names: &BTreeSet<&str>, own: &Function| {
                words(&own.name).next_back().is_some_and(|name| names.contains(name))
            };
            let functions =
                unit.functions.iter().filter(|own| changed.contains(own) || is_among(&called, own));
            let constants = unit.constants.iter().filter(|own| is_among(&used, own));
            around.extend(functions.chain(constants).flat_map(|own| lines_of(unit, own)));
        }
        CodeLiterals::new([&removed, &added], &around)
    }

    /// Whether the function has changed, or names one that has.
    pub fn is_at_hand(&self, function: &str) -> bool {
        let changed =
            BTreeSet::from_iter(self.names.iter().filter_map(|name| words(name).next_back()));
        let names_one = |unit: &Unit| {
            let name = function.strip_prefix(&unit.qualifier);
            let mut own = unit.functions.iter().filter(|own| Some(&*own.name) == name);
            own.any(|own| own.names.iter().any(|used| changed.contains(&**used)))
        };
        self.names.contains(function) || self.units[NEW].iter().any(|unit| names_one(unit))
    }

    /// Whether a changed function, other than itself, names this one. It may then be given other
    /// arguments than it was, on purpose.
    pub fn has_edited_caller(&self, function: &str) -> bool {
        let mut parts = words(function).rev();
        let (own, outer) = (parts.next().unwrap_or_default(), parts.next().unwrap_or_default());
        let name = if own.starts_with("__") || own == "init" { outer } else { own };
        [OLD, NEW].into_iter().any(|side| {
            let units = &self.units[side];
            let names_it =
                |&at: &FunctionRef| units.function(at).names.iter().any(|used| used == name);
            self.functions[side]
                .iter()
                .any(|at| names_it(at) && units.qualified_name(*at) != function)
        })
    }

    /// `reached` are the changed statements that ran, and `edited` the files of code that differ.
    pub fn unreached(&self, reached: &HashSet<SiteKey>, edited: &[String]) -> Vec<UnreachedLines> {
        let mut lines = BTreeMap::<_, BTreeSet<_>>::new();
        for unit in self.files(NEW) {
            let is_missed = |(key, at, _): &(SiteKey, FunctionRef, u32)| {
                self.statements[NEW].contains(key)
                    && self.functions[NEW].contains(at)
                    && !reached.contains(key)
            };
            for (.., line) in statements_of(unit).filter(is_missed) {
                lines.entry(&unit.path).or_default().insert(line);
            }
        }
        // A class's unit may go by its package's path, or by a longer one.
        let is_loaded = |path: &&String| {
            self.units[NEW]
                .iter()
                .any(|unit| path.ends_with(&unit.path) || unit.path.ends_with(*path))
        };
        lines.extend(
            edited.iter().filter(|path| !is_loaded(path)).map(|path| (path, BTreeSet::new())),
        );
        lines
            .into_iter()
            .map(|(path, lines)| UnreachedLines { path: path.clone(), lines })
            .collect()
    }
}

/// Reads traces for what they did in the patch. Their units need not be the patch's own.
pub(super) struct ReachReader<'p> {
    patch: &'p Patch,
    side: usize,
    /// The name of each function, if it has changed.
    names: HashMap<FunctionRef, Option<String>>,
}

impl<'p> ReachReader<'p> {
    pub fn new(patch: &'p Patch, side: usize) -> Self {
        Self { patch, side, names: HashMap::new() }
    }

    pub fn add(&mut self, reach: &mut Reach, trace: &Trace, units: &Units) {
        let Self { patch, side, names } = self;
        let mut name_of = |at| {
            let name = || Some(units.qualified_name(at)).filter(|name| patch.names.contains(name));
            names.entry(at).or_insert_with(name).clone()
        };
        let before = reach.functions.len();
        reach.functions.extend(trace.functions(units).filter_map(&mut name_of));
        if before > 0 || !reach.functions.is_empty() {
            let ran = trace
                .statements(units)
                .into_keys()
                .filter(|&at| name_of(units.function_of(at)).is_some());
            let keys = ran.map(|at| units.key(at));
            reach.statements.extend(keys.filter(|key| patch.statements[*side].contains(key)));
        }
    }
}

fn functions_of(unit: &Unit) -> impl Iterator<Item = FunctionRef> + use<> {
    let id = unit.id;
    (0..unit.functions.len() as u32).map(move |index| FunctionRef { unit: id, index })
}

/// Each with its function and its line.
fn statements_of(unit: &Unit) -> impl Iterator<Item = (SiteKey, FunctionRef, u32)> {
    let statements = unit.sites.iter().filter(|site| site.kind == SiteKind::Statement);
    statements.map(|site| {
        (unit.key(site), FunctionRef { unit: unit.id, index: site.function }, site.line)
    })
}

/// Up to the next definition.
fn lines_of<'u>(unit: &'u Unit, definition: &Function) -> impl Iterator<Item = &'u str> + use<'u> {
    let starts = unit.functions.iter().chain(&unit.constants).map(|own| own.line);
    let end = starts.filter(|&start| start > definition.line).min().unwrap_or(u32::MAX);
    unit.source.lines().take(end as usize - 1).skip(definition.line.saturating_sub(1) as usize)
}
