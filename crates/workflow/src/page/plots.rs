//! The numbers that best tell failing runs from passing ones.

use std::collections::{BTreeMap, BTreeSet};

use runsayer_learn::Cut;
use runsayer_trace::{SiteRef, Units};

use super::evidence::{Spot, Witness};
use crate::explain::Condition;

const MOST_PLOTS: usize = 5;
/// How far a threshold must set the two sides apart, from 0 to 1: anywhere, and on a rule's line.
const LEAST_LEAD: [f64; 2] = [0.6, 0.25];

#[derive(Debug)]
pub struct Plot {
    pub title: String,
    pub place: Option<(String, u32)>,
    /// The rule's.
    pub threshold: Option<f64>,
    pub points: Vec<Point>,
}

#[derive(Debug)]
pub struct Point {
    pub run: String,
    pub is_failing: bool,
    pub value: f64,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Quantity {
    site: SiteRef,
    is_length: bool,
    is_greatest: bool,
}

/// What the rule itself measures comes first, then the best of each line.
pub(super) fn telling(
    conditions: &[&Condition],
    spots: &[Spot],
    witnesses: &[Witness],
    units: &Units,
) -> Vec<Plot> {
    let point = |run: &Witness, value: f64| {
        value.is_finite().then(|| Point { run: run.name.clone(), is_failing: run.side == 0, value })
    };
    let measured = conditions.iter().filter_map(|it| {
        let (Cut::Above(bound) | Cut::Below(bound)) = it.literal.cut?;
        let points =
            witnesses.iter().filter_map(|run| point(run, run.facts.measure(it.literal.fact)?));
        let place = it.sites.last().map(|site| (site.path.clone(), site.line));
        Some(Plot {
            title: it.sentence.clone(),
            place,
            threshold: Some(bound),
            points: points.collect(),
        })
    });
    let mut plots: Vec<_> = measured.filter(|plot| !plot.points.is_empty()).collect();

    let place = |it: &Quantity| (units.unit(it.site.unit).path.clone(), units.site(it.site).line);
    let (quantities, failures) =
        (quantities(witnesses, units), witnesses.iter().filter(|it| it.side == 0).count());
    let mut ranked = Vec::new();
    for (quantity, values) in &quantities {
        let (place, lead) = (place(quantity), lead(values, failures));
        let is_in_rule =
            spots.iter().any(|it| it.is_in_rule && (&it.path, it.line) == (&place.0, place.1));
        ranked.extend((lead >= LEAST_LEAD[usize::from(is_in_rule)]).then_some((
            lead + f64::from(is_in_rule),
            quantity,
            place,
        )));
    }
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut places: BTreeSet<_> = plots.iter().filter_map(|plot| plot.place.clone()).collect();
    let numbers =
        |it: &Quantity| quantities[it].iter().map(|it| it.1.to_bits()).collect::<Vec<_>>();
    // A value is often handed on as it is, from line to line.
    let mut drawn = BTreeSet::new();
    for (_, quantity, place) in ranked {
        if plots.len() < MOST_PLOTS && !places.contains(&place) && drawn.insert(numbers(quantity)) {
            let varies = numbers(quantity)
                != numbers(&Quantity { is_greatest: !quantity.is_greatest, ..*quantity });
            let points =
                quantities[quantity].iter().filter_map(|&(run, value)| point(run, value)).collect();
            places.insert(place.clone());
            plots.push(Plot {
                title: title(quantity, varies, units),
                place: Some(place),
                threshold: None,
                points,
            });
        }
    }
    plots
}

fn quantities<'w>(
    witnesses: &'w [Witness],
    units: &Units,
) -> BTreeMap<Quantity, Vec<(&'w Witness, f64)>> {
    let mut quantities = BTreeMap::<_, Vec<_>>::new();
    for (run, summary) in
        witnesses.iter().flat_map(|run| run.summaries.iter().map(move |it| (run, it)))
    {
        let site = units.site(summary.site);
        for (is_length, range) in [(false, summary.numbers), (true, summary.lengths)] {
            for range in range.iter().filter(|_| !site.literal && !site.text.is_empty()) {
                for (is_greatest, value) in [(false, range.min), (true, range.max)] {
                    quantities
                        .entry(Quantity { site: summary.site, is_length, is_greatest })
                        .or_default()
                        .push((run, value));
                }
            }
        }
    }
    quantities
}

/// The widest gap between the shares of failing and of passing runs that lie below some threshold.
fn lead(values: &[(&Witness, f64)], failures: usize) -> f64 {
    let all = [0, 1].map(|side| values.iter().filter(|it| it.0.side == side).count());
    if 2 * all[0] < failures || all[0] == 0 || all[1] < 3 {
        return 0.0;
    }
    let mut rising = values.to_vec();
    rising.sort_by(|a, b| a.1.total_cmp(&b.1));
    let mut below = [0.0; 2];
    let gap = |equal: &[(&Witness, f64)]| {
        equal.iter().for_each(|(run, _)| below[run.side] += 1.0 / all[run.side] as f64);
        f64::abs(below[0] - below[1])
    };
    rising.chunk_by(|a, b| a.1 == b.1).map(gap).fold(0.0, f64::max)
}

fn title(quantity: &Quantity, varies: bool, units: &Units) -> String {
    let of = if quantity.is_length { "the length of " } else { "" };
    let end = match (varies, quantity.is_greatest) {
        (false, _) => "",
        (true, true) => ", at its greatest",
        (true, false) => ", at its least",
    };
    format!("{of}`{}`{end}", units.site(quantity.site).text)
}
