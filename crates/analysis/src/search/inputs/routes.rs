//! The ways that stored runs took through a fix, by which a new run is out of line or is not.
//!
//! An oracle only guesses where the failures end, and a search finds every place where it guessed
//! wrong. So its word alone must not cast doubt on a fix: the code has to bear it out.

use std::collections::{BTreeSet, HashMap, HashSet};

use runsayer_execute::search::{NEW, OLD};
use runsayer_job::crash::Crash;
use runsayer_trace::{Run, SiteKey, SiteKind, Units};

use super::super::features::hash;
use super::super::patch::Patch;

/// So many stored runs must have gone a way, for that to say anything.
const FEWEST_WITNESSES: usize = 3;

/// How a run went through the changed functions, before and after the fix.
pub(super) struct Route {
    /// Stands for the outcomes of the old code's decisions, and for how the run ended.
    old_path: u64,
    /// The outcomes of the decisions that only the fix has.
    new_turns: BTreeSet<u64>,
    /// The least and the greatest number that the old code saw at each site.
    numbers: HashMap<SiteKey, [f64; 2]>,
    /// Stand for its texts, each with its site.
    texts: HashSet<u64>,
}

pub(super) struct StoredRoutes<'p> {
    patch: &'p Patch,
    old_sites: HashSet<SiteKey>,
    /// By the old path: the runs that the fix left alone, and those that it changed.
    classes: HashMap<u64, [Vec<Route>; 2]>,
    /// The new turns of each of those two kinds of run.
    turns: [HashSet<u64>; 2],
}

impl<'p> StoredRoutes<'p> {
    pub fn new(patch: &'p Patch) -> Self {
        let keys =
            patch.units[OLD].iter().flat_map(|unit| unit.sites.iter().map(|site| unit.key(site)));
        Self {
            patch,
            old_sites: keys.collect(),
            classes: HashMap::new(),
            turns: Default::default(),
        }
    }

    pub fn route(&self, runs: [&Run; 2], units: [&Units; 2]) -> Route {
        let summaries = |side: usize| {
            let (units, trace) = (units[side], &runs[side].trace);
            let mut changed = HashSet::<_>::from_iter(trace.functions(units));
            changed.retain(|&at| self.patch.names.contains(&units.qualified_name(at)));
            trace.summaries.iter().filter(move |own| changed.contains(&units.function_of(own.site)))
        };
        let turns = |side: usize| {
            let decisions = summaries(side).filter(move |own| {
                matches!(units[side].site(own.site).kind, SiteKind::Branch | SiteKind::Condition)
            });
            decisions.flat_map(move |own| {
                let taken = (0..own.counts.len()).filter(|&outcome| own.counts[outcome] > 0);
                taken.map(move |outcome| (units[side].key(own.site), outcome))
            })
        };
        let new_turns =
            turns(NEW).filter(|(key, _)| !self.old_sites.contains(key)).map(hash).collect();
        let (trace, mut numbers, mut texts) = (&runs[OLD].trace, HashMap::new(), HashSet::new());
        let sites = HashSet::<_>::from_iter(summaries(OLD).map(|own| own.site));
        for event in &trace.events {
            let site = trace.summary(event.site).site;
            let Some(value) = event.value.filter(|_| sites.contains(&site)) else { continue };
            let (key, value) = (units[OLD].key(site), trace.value(value));
            texts.extend(value.as_text().map(|text| hash((key, text))));
            if let Some(number) = value.number() {
                let [least, greatest] = numbers.entry(key).or_insert([number; 2]);
                (*least, *greatest) = (number.min(*least), number.max(*greatest));
            }
        }
        let ending = Crash::of(runs[OLD], units[OLD]).map(|crash| crash.cause());
        let old_path = hash((BTreeSet::from_iter(turns(OLD).map(hash)), ending));
        Route { old_path, new_turns, numbers, texts }
    }

    pub fn add(&mut self, route: Route, has_changed: bool) {
        let kind = usize::from(has_changed);
        self.turns[kind].extend(&route.new_turns);
        self.classes.entry(route.old_path).or_default()[kind].push(route);
    }

    fn has_unseen_turn(&self, route: &Route) -> bool {
        route.new_turns.iter().any(|turn| self.turns.iter().all(|seen| !seen.contains(turn)))
    }

    /// It went the way of mended runs, and the fix turns it aside: where no stored run goes, or
    /// though its values lie among theirs, where no unchanged run's do.
    pub fn is_passed_over(&self, route: &Route) -> bool {
        let Some([kept, mended]) = self.classes.get(&route.old_path) else { return false };
        let is_among_mended = |route: &Route| route.lies_among(mended);
        !mended.is_empty()
            && route.new_turns.iter().any(|turn| !self.turns[1].contains(turn))
            && (self.has_unseen_turn(route)
                || mended.len() >= FEWEST_WITNESSES
                    && is_among_mended(route)
                    && !kept.iter().any(is_among_mended))
    }

    /// It went the way of unchanged runs, and either the fix takes it where no stored run goes, or
    /// the old code's way alone tells every mended run from every unchanged one.
    pub fn is_swept_up(&self, route: &Route) -> bool {
        let Some([kept, _]) = self.classes.get(&route.old_path) else { return false };
        let is_told_by_path = || self.classes.values().all(|class| class.iter().any(Vec::is_empty));
        kept.len() >= FEWEST_WITNESSES && (self.has_unseen_turn(route) || is_told_by_path())
    }
}

impl Route {
    fn lies_among(&self, others: &[Self]) -> bool {
        let is_within = |(key, [least, greatest]): (&SiteKey, &[f64; 2])| {
            let ranges = || others.iter().filter_map(|other| other.numbers.get(key));
            ranges().any(|range| range[0] <= *least) && ranges().any(|range| range[1] >= *greatest)
        };
        !self.numbers.is_empty()
            && self.numbers.iter().all(is_within)
            && self.texts.iter().all(|text| others.iter().any(|other| other.texts.contains(text)))
    }
}
