//! Maps today's code onto the code that an oracle was learned on.

mod changes;
mod edits;
mod pairing;

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::fmt;

use runsayer_learn::{CodeIndex, FactId, FactKey, FactSelection, SiteAliases};
use runsayer_trace::{Digest, FunctionRef, Run, SiteKey, UnitId, Units, words};

use crate::OracleFacts;
use crate::outline::{CodeOutline, CurrentDefinition, FormerDefinition};
use changes::{FunctionState, TypeNames};
pub use edits::changed_functions;
use pairing::DefinitionPairing;

/// The code of one recording, as one oracle sees it.
pub struct CodeMapping {
    /// Its sites go by the keys that they had.
    pub code: CodeIndex,
    /// The facts that the oracle asks about.
    pub(crate) selection: FactSelection,
    /// Those that are not as they were.
    states: HashMap<FunctionRef, FunctionState>,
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
pub(crate) struct ChangesInRun {
    /// The first changed function that it entered.
    pub first: Option<FunctionChange>,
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
    pub(crate) fn new(
        outline: &CodeOutline,
        files: &BTreeSet<String>,
        facts: &OracleFacts,
        units: &Units,
    ) -> Self {
        let (old, new) = (&outline.0, CurrentDefinition::all_of(units));
        let pairing = DefinitionPairing::new(old, &new);
        let states = new.iter().zip(changes::states(old, &new, &pairing));
        let states = states.filter_map(|(body, state)| {
            Some((body.at.filter(|_| state != FunctionState::Same)?, state))
        });
        let (aliases, found) = aliases(units, &pairing);
        let known = pairing.pairs().filter(|(old, _)| files.contains(&old.path));
        let renamed = pairing.pairs().filter(|(old, new)| old.name != new.function.name);
        let former_names = renamed.filter_map(|(old, new)| Some((new.at?, old.name.clone())));
        Self {
            former_names: former_names.collect(),
            code: CodeIndex::with_aliases(units, aliases),
            selection: FactSelection::of_keys(facts.by_id.values().map(|fact| &fact.key)),
            states: states.collect(),
            known: known.filter_map(|(_, new)| new.at).collect(),
            lost: lost_facts(facts, old, &new, &pairing, &found),
            found,
            type_names: TypeNames::new(&pairing, old),
        }
    }

    /// The run with the names of types that the oracle knows.
    pub fn translated<'r>(&self, run: &'r Run) -> Cow<'r, Run> {
        let mut run = Cow::Borrowed(run);
        if !self.type_names.is_empty() {
            run.to_mut().trace.values.iter_mut().for_each(|value| self.type_names.restore(value));
        }
        run
    }

    /// The name that a function had when the oracle was learned.
    pub fn former_name(&self, function: FunctionRef) -> &str {
        self.former_names.get(&function).unwrap_or(&self.code.units().function(function).name)
    }

    pub fn is_unchanged(&self, function: FunctionRef) -> bool {
        !self.states.contains_key(&function)
    }

    pub(crate) fn changes_in(&self, run: &Run) -> ChangesInRun {
        let entered: BTreeSet<_> = run.trace.functions(self.code.units()).collect();
        let first = |wanted: fn(&FunctionState) -> bool| {
            let functions = entered.iter().filter(|at| self.states.get(at).is_some_and(wanted));
            functions.map(|&at| self.change(at)).min()
        };
        let change = first(|state| matches!(state, FunctionState::Changed(_)));
        let stand_in = change.clone().or_else(|| first(|state| *state == FunctionState::Unknown));
        // A run that kept to a function's old sites met nothing that took a lost one's place.
        let summaries = run.trace.summaries.iter().filter(|_| !self.lost.is_empty());
        let sites = summaries.map(|summary| summary.site);
        let new = sites.filter(|&at| !self.found.contains(&self.code.key(at)));
        let strayed: HashSet<_> = new.map(|at| self.code.units().function_of(at)).collect();
        let unknown = |(&fact, homes): (&FactId, &Vec<FunctionRef>)| {
            let home = homes.iter().find(|at| strayed.contains(at)).map(|&at| self.change(at));
            Some((fact, if homes.is_empty() { stand_in.clone() } else { home }?))
        };
        ChangesInRun {
            unknown_facts: self.lost.iter().filter_map(unknown).collect(),
            first: change,
            is_known_code: entered.iter().any(|at| self.known.contains(at)),
        }
    }

    fn change(&self, at: FunctionRef) -> FunctionChange {
        let units = self.code.units();
        FunctionChange {
            path: units.unit(at.unit).path.clone(),
            function: units.function(at).name.clone(),
            constant: match self.states.get(&at) {
                Some(FunctionState::Changed(constant)) => constant.clone(),
                _ => None,
            },
        }
    }
}

fn lost_facts(
    facts: &OracleFacts,
    outline: &[FormerDefinition],
    new: &[CurrentDefinition],
    pairing: &DefinitionPairing,
    found: &HashSet<SiteKey>,
) -> BTreeMap<FactId, Vec<FunctionRef>> {
    let mut homes = HashMap::<_, Vec<_>>::new();
    for (old, new) in pairing.pairs() {
        for pin in old.pins().iter().filter(|pin| !found.contains(&pin.key)) {
            homes.entry(pin.key).or_default().extend(new.at);
        }
    }
    let vanished = vanished_words(outline, new, pairing);
    let loss = |fact: &FactKey| match fact.sites.iter().find(|site| !found.contains(&site.key())) {
        Some(site) => Some(homes.get(&site.key()).cloned().unwrap_or_default()),
        None if fact.sites.is_empty() => None,
        None => words(&fact.path).any(|word| vanished.contains(word)).then(Vec::new),
    };
    facts.by_id.iter().filter_map(|(&id, fact)| Some((id, loss(&fact.key)?))).collect()
}

/// The fields and variables that the code no longer has. A fact's path may name one.
fn vanished_words<'o>(
    old: &'o [FormerDefinition],
    new: &[CurrentDefinition],
    pairing: &DefinitionPairing,
) -> HashSet<&'o str> {
    let texts = old.iter().flat_map(|old| old.variables().iter().chain(old.names()));
    let mut vanished: HashSet<_> = texts.flat_map(|text| words(text)).collect();
    // These are translated, whatever they are called now.
    let kept = pairing.pairs().filter(|(old, new)| old.fingerprint == new.function.fingerprint);
    let kept = kept.flat_map(|(old, _)| old.variables());
    let names = new.iter().flat_map(|body| &body.function.names);
    let variables = new.iter().flat_map(CurrentDefinition::variables);
    let texts = kept.chain(names).map(String::as_str).chain(variables);
    texts.flat_map(words).for_each(|word| _ = vanished.remove(word));
    vanished
}

/// Also gives the keys of the pins that were found.
fn aliases(
    units: &Units,
    pairing: &DefinitionPairing,
) -> (HashMap<UnitId, SiteAliases>, HashSet<SiteKey>) {
    let (mut aliases, mut found) = (HashMap::new(), HashSet::new());
    for unit in units.iter() {
        // A site that is not found must not pass for another that had its name.
        let strange = |site| SiteKey(Digest::of(&unit.key(site).0.to_bytes()));
        let keys = unit.sites.iter().map(strange).collect();
        aliases.insert(unit.id, SiteAliases { keys, variables: HashMap::new() });
    }
    for (old, new) in pairing.pairs() {
        let Some(alias) = aliases.get_mut(&new.unit.id) else { continue };
        for (site, key) in find_pins(old, new) {
            alias.keys[site] = key;
            found.insert(key);
        }
        if old.fingerprint == new.function.fingerprint {
            alias.variables.extend(former_variables(old, new));
        }
    }
    (aliases, found)
}

/// By position in code of the same shape. In other code, by tokens, where that is unambiguous.
fn find_pins(old: &FormerDefinition, new: &CurrentDefinition) -> Vec<(usize, SiteKey)> {
    if old.pins().is_empty() {
        return Vec::new();
    }
    let today =
        new.pins(&old.path, &old.name).into_iter().zip(new.sites.iter().map(|&(index, _)| index));
    let pins = old.pins().iter();
    if old.fingerprint == new.function.fingerprint {
        let sites: HashMap<_, _> = today.map(|(pin, site)| (pin.position, site)).collect();
        pins.filter_map(|pin| Some((*sites.get(&pin.position)?, pin.key))).collect()
    } else {
        let sites: HashMap<_, _> = today.map(|(pin, site)| ((pin.key, pin.equals), site)).collect();
        pins.filter_map(|pin| Some((*sites.get(&(pin.key, pin.equals))?, pin.key))).collect()
    }
}

fn former_variables(old: &FormerDefinition, new: &CurrentDefinition) -> Vec<(usize, String)> {
    let today = new.variables();
    if today.len() != old.variables().len() {
        return Vec::new();
    }
    let renamed = today.into_iter().zip(old.variables()).filter(|(new, old)| new != old);
    let renamed: HashMap<_, _> = renamed.collect();
    let sites = new.sites.iter().filter(|(_, site)| site.kind.assigns());
    sites
        .filter_map(|(at, site)| Some((*at, (*renamed.get(site.text.as_str())?).clone())))
        .collect()
}
