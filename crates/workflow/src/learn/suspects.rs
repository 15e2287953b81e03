//! The lines that most likely hold the fault: by the rules' weight on each, and by which runs ran it.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use runsayer_job::Error;
use runsayer_learn::{Description, Rules};
use runsayer_oracle::Suspect;
use runsayer_store::Store;
use runsayer_trace::{UnitId, Verdict};

use crate::pool::Pool;

const MOST_SUSPECTS: usize = 10;
const MOST_CHARACTERS: usize = 160;
/// The parts of a score: for a place in the best rule, in all the rules, and for Ochiai's measure.
/// Rules about the input name no line, and leave the ranking to the last.
const PARTS: [f64; 3] = [0.3, 0.35, 0.35];

#[derive(Default)]
struct Line<'d> {
    shares: [f64; 3],
    source: Option<&'d str>,
    unit: Option<UnitId>,
}

pub(super) fn suspects(
    rules: &Rules,
    descriptions: &[Description],
    pool: &Pool,
    store: &Store,
) -> Result<Vec<Suspect>, Error> {
    let sites: HashMap<_, _> = descriptions.iter().map(|it| (it.key.id(), &it.key.sites)).collect();
    let total: f64 = rules.0.iter().map(|rule| rule.weight).sum();
    let mut lines = BTreeMap::<(&str, u32), Line>::new();
    for (index, rule) in rules.0.iter().enumerate() {
        let places = rule.terms.iter().flatten().filter_map(|literal| sites.get(&literal.fact));
        let places = places.copied().flatten().map(|it| ((it.path.as_str(), it.line), &it.source));
        for (place, source) in places.collect::<BTreeMap<_, _>>() {
            let line = lines.entry(place).or_default();
            line.source = Some(source);
            line.shares[0] += f64::from(index == 0);
            line.shares[1] += rule.weight / total;
        }
    }

    let (reach, failing) = (&pool.gist.reach, pool.labelled(Verdict::Fail));
    let passed: HashMap<_, _> = reach.lines.counts(pool.labelled(Verdict::Pass)).collect();
    for (at @ (unit, number), failed) in reach.lines.counts(failing.iter().copied()) {
        let ran = failed + passed.get(&at).unwrap_or(&0);
        let line = lines.entry((&reach.paths[&unit], number)).or_default();
        line.unit = Some(unit);
        line.shares[2] = f64::from(failed) / (failing.len() as f64 * f64::from(ran)).sqrt();
    }

    let score = |line: &Line| line.shares.iter().zip(PARTS).map(|(a, b)| a * b).sum::<f64>();
    let mut lines: Vec<_> = lines.into_iter().collect();
    lines.sort_by(|a, b| score(&b.1).total_cmp(&score(&a.1)));
    lines.truncate(MOST_SUSPECTS);
    let unread = lines.iter().filter(|it| it.1.source.is_none()).filter_map(|it| it.1.unit);
    let units = store.units_by_id(BTreeSet::from_iter(unread))?;
    let suspect = |((path, number), line): ((&str, u32), Line)| {
        let source = line.source.or_else(|| Some(units.get(line.unit?)?.line(number)));
        Suspect {
            path: path.to_owned(),
            line: number,
            source: source.unwrap_or_default().chars().take(MOST_CHARACTERS).collect(),
            score: (score(&line) * 100.0).round() / 100.0,
        }
    };
    Ok(lines.into_iter().map(suspect).collect())
}
