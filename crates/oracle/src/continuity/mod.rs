//! Maps today's code onto the code that an oracle was learned on.

mod changes;
mod pairing;
mod renames;
mod sites;

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::fmt;

use runsayer_learn::{CodeIndex, FactId, FactKey, FactSelection};
use runsayer_trace::{FunctionRef, Run, SiteKey, Units, words};

use crate::Oracle;
use crate::outline::{Body, Definition};
use changes::State;
use pairing::Pairing;
use renames::TypeNames;

/// The code of one recording, as one oracle sees it.
pub struct CodeMapping {
    /// Its sites go by the keys that they had.
    pub code: CodeIndex,
    /// The facts that the oracle asks about.
    pub(crate) selection: FactSelection,
    /// Those that are not as they were.
    states: HashMap<FunctionRef, State>,
    /// Those from the files that the oracle's labelled runs went through.
    known: HashSet<FunctionRef>,
    /// The facts that can no longer be observed, each with the functions that would have had it.
    /// Where there is none, any changed function may have taken its place.
    lost: BTreeMap<FactId, Vec<FunctionRef>>,
    /// The sites that the oracle knows.
    found: HashSet<SiteKey>,
    type_names: TypeNames,
    /// Of the functions that have been renamed.
    former_names: HashMap<FunctionRef, String>,
}

/// A function that is not as it was when the oracle was learned.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct FunctionChange {
    pub path: String,
    pub function: String,
    /// The function's own code is the same, and this, which it uses, is not.
    pub constant: Option<String>,
}

/// What the changes mean for one run.
pub(crate) struct Passage {
    /// The first changed function that it entered.
    pub change: Option<FunctionChange>,
    pub unknown_facts: BTreeMap<FactId, FunctionChange>,
    pub is_known_code: bool,
}

impl fmt::Display for FunctionChange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { path, function, constant } = self;
        match constant {
            None => write!(f, "`{function}` in {path}"),
            Some(constant) => write!(f, "the `{constant}` that `{function}` in {path} uses"),
        }
    }
}

impl CodeMapping {
    pub fn new(oracle: &Oracle, units: &Units) -> Self {
        let (old, new) = (&oracle.outline().0, Body::all_of(units));
        let pairing = Pairing::new(old, &new);
        let states = new.iter().zip(changes::states(old, &new, &pairing));
        let states =
            states.filter(|it| it.1 != State::Same).filter_map(|it| Some((it.0.at?, it.1)));
        let (aliases, found) = sites::aliases(units, &pairing);
        let known = pairing.pairs().filter(|(old, _)| oracle.files().contains(&old.path));
        let renamed = pairing.pairs().filter(|(old, new)| old.name != new.function.name);
        Self {
            former_names: renamed
                .filter_map(|(old, new)| Some((new.at?, old.name.clone())))
                .collect(),
            code: CodeIndex::with_aliases(units, aliases),
            selection: FactSelection::of_keys(oracle.facts().values().map(|it| &it.key)),
            states: states.collect(),
            known: known.filter_map(|(_, new)| new.at).collect(),
            lost: lost_facts(oracle, &new, &pairing, &found),
            found,
            type_names: TypeNames::new(&pairing, old),
        }
    }

    /// The run with the names of types that the oracle knows.
    pub fn translated<'r>(&self, run: &'r Run) -> Cow<'r, Run> {
        let mut run = Cow::Borrowed(run);
        if !self.type_names.is_empty() {
            run.to_mut().trace.values.iter_mut().for_each(|it| self.type_names.restore(it));
        }
        run
    }

    pub(crate) fn former_name(&self, function: FunctionRef) -> &str {
        self.former_names.get(&function).unwrap_or(&self.code.units().function(function).name)
    }

    pub(crate) fn is_as_it_was(&self, function: FunctionRef) -> bool {
        !self.states.contains_key(&function)
    }

    pub(crate) fn passage(&self, run: &Run) -> Passage {
        let entered: BTreeSet<_> = run.trace.functions(self.code.units()).collect();
        let first = |wanted: fn(&State) -> bool| {
            let functions = entered.iter().filter(|it| self.states.get(it).is_some_and(wanted));
            functions.map(|&at| self.change(at)).min()
        };
        let change = first(|it| matches!(it, State::Changed(_)));
        let stand_in = change.clone().or_else(|| first(|it| *it == State::Unknown));
        // A run that kept to a function's old sites met nothing that took a lost one's place.
        let sites = run.trace.summaries.iter().map(|it| it.site).filter(|_| !self.lost.is_empty());
        let new = sites.filter(|&at| !self.found.contains(&self.code.key(at)));
        let strayed: HashSet<_> = new.map(|at| self.code.units().function_of(at)).collect();
        let unknown = |(&fact, homes): (&FactId, &Vec<FunctionRef>)| {
            let home = homes.iter().find(|it| strayed.contains(it)).map(|&at| self.change(at));
            Some((fact, if homes.is_empty() { stand_in.clone() } else { home }?))
        };
        Passage {
            unknown_facts: self.lost.iter().filter_map(unknown).collect(),
            change,
            is_known_code: entered.iter().any(|it| self.known.contains(it)),
        }
    }

    fn change(&self, at: FunctionRef) -> FunctionChange {
        let units = self.code.units();
        FunctionChange {
            path: units.unit(at.unit).path.clone(),
            function: units.function(at).name.clone(),
            constant: match self.states.get(&at) {
                Some(State::Changed(constant)) => constant.clone(),
                _ => None,
            },
        }
    }
}

fn lost_facts(
    oracle: &Oracle,
    new: &[Body],
    pairing: &Pairing,
    found: &HashSet<SiteKey>,
) -> BTreeMap<FactId, Vec<FunctionRef>> {
    let mut homes = HashMap::<_, Vec<_>>::new();
    for (old, new) in pairing.pairs() {
        for pin in old.detail.iter().flat_map(|it| &it.pins).filter(|it| !found.contains(&it.key)) {
            homes.entry(pin.key).or_default().extend(new.at);
        }
    }
    let vanished = vanished_words(&oracle.outline().0, new, pairing);
    let loss = |fact: &FactKey| match fact.sites.iter().find(|it| !found.contains(&it.key())) {
        Some(site) => Some(homes.get(&site.key()).cloned().unwrap_or_default()),
        None if fact.sites.is_empty() => None,
        None => words(&fact.path).any(|word| vanished.contains(word)).then(Vec::new),
    };
    oracle.facts().iter().filter_map(|(&id, it)| Some((id, loss(&it.key)?))).collect()
}

/// The fields and variables that the code no longer has. A fact's path may name one.
fn vanished_words<'o>(old: &'o [Definition], new: &[Body], pairing: &Pairing) -> HashSet<&'o str> {
    let texts = |old: &'o Definition| old.detail.iter().flat_map(|it| &it.variables);
    let names = |old: &'o Definition| old.detail.iter().flat_map(|it| &it.names);
    let mut vanished: HashSet<_> =
        old.iter().flat_map(|it| texts(it).chain(names(it))).flat_map(|it| words(it)).collect();
    // These are translated, whatever they are called now.
    let kept = pairing.pairs().filter(|it| it.0.fingerprint == it.1.function.fingerprint);
    let kept = kept.flat_map(|(old, _)| &old.detail).flat_map(|it| &it.variables);
    let names = new.iter().flat_map(|body| &body.function.names);
    let texts = kept.chain(names).map(String::as_str).chain(new.iter().flat_map(Body::variables));
    texts.flat_map(words).for_each(|word| _ = vanished.remove(word));
    vanished
}
