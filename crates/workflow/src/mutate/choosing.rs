//! Picks the faults to seed, among the operators that some run reaches, and the runs for each.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use runsayer_job::each_run::each_run;
use runsayer_job::{Error, Observer};
use runsayer_store::{Entry, Store};
use runsayer_trace::{
    Digest, KeptKinds, Mutation, Operator, Run, SiteKind, SiteRef, Unit, UnitId, Units,
};

use super::MutateOptions;
use super::mutants::{Mutant, MutantCounts};
use super::original::OriginalRuns;

/// The names of a mutant's runs; None for all.
pub(super) type RunNames = Option<BTreeSet<String>>;
/// For some sites: a sample of the runs that reach each, as a draw and a position among the originals.
type ReachingRuns = HashMap<SiteRef, BTreeSet<(Digest, usize)>>;

/// One operator of the source. A generic or inline function may have been compiled many times.
struct MutableOperator<'c> {
    unit: &'c Unit,
    operator: &'c Operator,
    sites: Vec<SiteRef>,
}

/// Also gives the number of operators that it chose from.
pub(super) fn choose(
    originals: &OriginalRuns,
    store: &Store,
    request: &MutateOptions,
    observer: &dyn Observer,
) -> Result<(Vec<(Mutant, RunNames)>, usize), Error> {
    if originals.operators.values().all(Vec::is_empty) {
        return Err(Error::usage(
            "the traced code has no operator to mutate; check --source, and build compiled code \
             afresh with `runsayer build --mutants -- make -B` or the like",
        ));
    }
    let (names, entries): (Vec<_>, Vec<_>) = originals.by_name.clone().into_iter().unzip();
    let units = store.units(&entries)?;
    let has_lines = store.recording(entries[0].recording)?.capture.keep.has(KeptKinds::BRANCHES);
    let mut candidates = candidates(&originals.operators, &units, has_lines, request);
    if candidates.is_empty() {
        return Err(Error::usage(
            "no operator of the traced code matches --in and --operators; check their spelling, or widen --in",
        ));
    }
    let reach = reach(&candidates, (store, &entries, &units), request, observer)?;
    candidates.retain(|candidate| candidate.sites.iter().any(|site| !reach[site].is_empty()));
    if candidates.is_empty() {
        return Err(Error::usage(
            "no passing run reaches an operator that may be mutated; widen --in, --operators or --source",
        ));
    }
    let draw = |MutableOperator { unit, operator, .. }: &MutableOperator| {
        let Operator { line, symbol, text, .. } = operator;
        Digest::of(format!("{} {} {line} {symbol} {text}", request.seed, unit.path).as_bytes())
    };
    candidates.sort_by_cached_key(draw);
    let mutant = |(candidate, number): (&MutableOperator, usize)| {
        let reaching = BTreeSet::from_iter(candidate.sites.iter().flat_map(|site| &reach[site]));
        let runs = |most| reaching.iter().take(most).map(|(_, at)| names[*at].clone()).collect();
        (candidate.mutant(number, draw(candidate)), request.runs.map(runs))
    };
    Ok((candidates.iter().zip(1..=request.count).map(mutant).collect(), candidates.len()))
}

fn candidates<'c>(
    operators: &'c BTreeMap<UnitId, Vec<Operator>>,
    units: &'c Units,
    has_lines: bool,
    request: &MutateOptions,
) -> Vec<MutableOperator<'c>> {
    let mut found = BTreeMap::new();
    for (&id, operators) in operators {
        let (unit, starts) = (units.unit(id), starts(units.unit(id), has_lines));
        for operator in operators {
            let Operator { number, function, line, symbol, text } = operator;
            let name = function_name(unit, operator);
            let is_of_kind = |kind| request.kinds.is_empty() || request.kinds.contains(&kind);
            if Operator::faults(symbol).is_some_and(|(kind, _)| is_of_kind(kind))
                && (request.within.is_empty()
                    || request.within.iter().any(|pattern| pattern.matches(&name)))
                && let Some((_, &index)) =
                    starts.range((*function, 0)..=(*function, *line)).next_back()
            {
                let new = MutableOperator { unit, operator, sites: Vec::new() };
                let candidate =
                    found.entry((&unit.path, line, symbol, text, number)).or_insert(new);
                candidate.sites.push(SiteRef { unit: id, index });
            }
        }
    }
    found.into_values().collect()
}

fn function_name(unit: &Unit, operator: &Operator) -> String {
    format!("{}{}", unit.qualifier, unit.functions[operator.function as usize].name)
}

/// By function and line: the site that tells whether the code from there on ran.
fn starts(unit: &Unit, has_lines: bool) -> BTreeMap<(u32, u32), u32> {
    let mut starts = BTreeMap::new();
    for (site, index) in unit.sites.iter().zip(0..) {
        match site.kind {
            SiteKind::Function => _ = starts.insert((site.function, 0), index),
            SiteKind::Statement if has_lines => {
                _ = starts.entry((site.function, site.line)).or_insert(index)
            }
            _ => {}
        }
    }
    starts
}

fn reach(
    candidates: &[MutableOperator],
    (store, entries, units): (&Store, &[Entry], &Units),
    request: &MutateOptions,
    observer: &dyn Observer,
) -> Result<ReachingRuns, Error> {
    let sites = candidates.iter().flat_map(|candidate| &candidate.sites);
    let (mut reach, mut position): (ReachingRuns, _) =
        (sites.map(|&site| (site, BTreeSet::new())).collect(), 0);
    let reached = |_: &Entry, run: &Run| {
        let probed = run.trace.summaries.iter().map(|summary| summary.site);
        Ok(Vec::from_iter(probed.chain(run.trace.statements(units).into_keys())))
    };
    observer.start("reading runs", Some(entries.len()));
    each_run(store, entries, units, observer, reached, |entry, sites| {
        for site in sites.into_iter().flatten() {
            let Some(sample) = reach.get_mut(&site) else { continue };
            let salt = request.seed.wrapping_add(units.site(site).line.into());
            let draw = Digest::of_parts([entry.name.as_bytes(), &salt.to_le_bytes()]);
            sample.insert((draw, position));
            if sample.len() > request.runs.unwrap_or(1) {
                sample.pop_last();
            }
        }
        position += 1;
    })?;
    Ok(reach)
}

impl MutableOperator<'_> {
    fn mutant(&self, number: usize, draw: Digest) -> Mutant {
        let Self { unit, operator, .. } = self;
        let (kind, mut others) = Operator::faults(&operator.symbol).expect("it is a candidate");
        let replacement = others.swap_remove(draw.0 as usize % others.len());
        Mutant {
            name: format!("m{number}"),
            path: unit.path.clone(),
            line: operator.line,
            function: function_name(unit, operator),
            code: operator.code(unit.line(operator.line)),
            kind,
            operator: Some(operator.symbol.clone()).filter(|symbol| symbol != Operator::CONDITION),
            mutation: Mutation { unit: unit.id, operator: operator.number, replacement },
            tally: MutantCounts::default(),
        }
    }
}
