//! The lines that most likely hold the fault: by the rules' weight on each, and by which runs ran it.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use runsayer_job::Error;
use runsayer_learn::{FactDescription, RuleEnsemble};
use runsayer_oracle::SuspectLine;
use runsayer_store::Store;
use runsayer_trace::{UnitId, Verdict};

use crate::pool::RunPool;

const MOST_SUSPECTS: usize = 10;
const MOST_CHARACTERS: usize = 160;

#[derive(Default)]
struct LineScore<'d> {
    in_best_rule: f64,
    /// The share of the rules' weight that names it.
    in_all_rules: f64,
    /// Ochiai's measure, which alone ranks the lines when the rules are about the input.
    ochiai: f64,
    source: Option<&'d str>,
    unit: Option<UnitId>,
}

impl LineScore<'_> {
    fn total(&self) -> f64 {
        self.in_best_rule * 0.3 + self.in_all_rules * 0.35 + self.ochiai * 0.35
    }
}

pub(crate) fn suspects(
    rules: &RuleEnsemble,
    descriptions: &[FactDescription],
    pool: &RunPool,
    store: &Store,
) -> Result<Vec<SuspectLine>, Error> {
    let sites: HashMap<_, _> =
        descriptions.iter().map(|fact| (fact.key.id(), &fact.key.sites)).collect();
    let total: f64 = rules.0.iter().map(|rule| rule.weight).sum();
    let mut lines = BTreeMap::<(&str, u32), LineScore>::new();
    for (index, rule) in rules.0.iter().enumerate() {
        let places = rule.terms.iter().flatten().filter_map(|literal| sites.get(&literal.fact));
        let places =
            places.copied().flatten().map(|site| ((site.path.as_str(), site.line), &site.source));
        for (place, source) in places.collect::<BTreeMap<_, _>>() {
            let line = lines.entry(place).or_default();
            line.source = Some(source);
            line.in_best_rule += f64::from(index == 0);
            line.in_all_rules += rule.weight / total;
        }
    }

    let (coverage, failing) = (&pool.index.coverage, pool.labelled(Verdict::Fail));
    let passed: HashMap<_, _> = coverage.lines.counts(pool.labelled(Verdict::Pass)).collect();
    for (at @ (unit, number), failed) in coverage.lines.counts(failing.iter().copied()) {
        let ran = failed + passed.get(&at).unwrap_or(&0);
        let line = lines.entry((&coverage.paths[&unit], number)).or_default();
        line.unit = Some(unit);
        line.ochiai = f64::from(failed) / (failing.len() as f64 * f64::from(ran)).sqrt();
    }

    let mut lines: Vec<_> = lines.into_iter().collect();
    lines.sort_by(|a, b| b.1.total().total_cmp(&a.1.total()));
    lines.truncate(MOST_SUSPECTS);
    let unread = lines.iter().filter_map(|(_, line)| line.unit.filter(|_| line.source.is_none()));
    let units = store.units_by_id(BTreeSet::from_iter(unread))?;
    let suspect = |((path, number), line): ((&str, u32), LineScore)| {
        let source = line.source.or_else(|| Some(units.get(line.unit?)?.line(number)));
        SuspectLine {
            path: path.to_owned(),
            line: number,
            source: source.unwrap_or_default().chars().take(MOST_CHARACTERS).collect(),
            score: (line.total() * 100.0).round() / 100.0,
        }
    };
    Ok(lines.into_iter().map(suspect).collect())
}
