//! What a sample of failing and passing runs shows of a rule: where it is, and the values around it.

use std::collections::{BTreeMap, BTreeSet};

use runsayer_job::each_run::each_run;
use runsayer_job::{Error, Observer};
use runsayer_learn::{CodeIndex, Cut, FactSelection, RunFacts};
use runsayer_oracle::{Condition, Explanation};
use runsayer_store::{Entry, Store};
use runsayer_trace::{Run, SiteRef, Summary, Units};

use crate::pool::shuffle_by_name;

/// Of each side.
const MOST_RUNS: usize = 150;
const MOST_TERMS: usize = 6;
const MOST_SUSPECTS: usize = 3;
const MOST_PLOTS: usize = 5;
/// How far a threshold must set the two sides apart, from 0 to 1: anywhere, and on a rule's line.
const LEAST_SEPARATION: [f64; 2] = [0.6, 0.25];
const MOST_FILES: usize = 6;
/// So many lines are kept on each side of a marked one.
const CONTEXT: u32 = 80;

/// A rule, with counts, plots and source lines from a sample of runs.
#[derive(Debug, Default)]
pub struct RuleEvidence {
    /// How many failing and passing runs were read.
    pub sample: [usize; 2],
    /// The rule's terms. Each condition comes with how many of those runs it holds in, if that is known.
    pub terms: Vec<Vec<(Condition, Option<[usize; 2]>)>>,
    pub plots: Vec<ValuePlot>,
    pub sources: Vec<SourceExcerpt>,
    /// For a diff: the runs that were read are those from before the change.
    pub is_of_the_base: bool,
}

/// A line to point at.
pub struct MarkedLine {
    pub path: String,
    pub line: u32,
    /// Or else it is only suspected.
    pub is_in_rule: bool,
}

/// One run of the sample.
struct SampledRun {
    name: String,
    /// 0 if it fails, and 1 if it passes.
    side: usize,
    facts: RunFacts,
    summaries: Vec<Summary>,
    statements: Vec<SiteRef>,
}

impl RuleEvidence {
    /// `sides` are the failing and the passing runs.
    pub fn of_oracle(
        explanation: &Explanation,
        sides: [Vec<Entry>; 2],
        store: &Store,
        observer: &dyn Observer,
    ) -> Result<Self, Error> {
        let mut terms = explanation.terms();
        terms.truncate(MOST_TERMS);
        let mark =
            |path: &String, line, is_in_rule| MarkedLine { path: path.clone(), line, is_in_rule };
        let sites = terms.iter().copied().flatten().flat_map(|condition| &condition.sites);
        let mut marks: Vec<_> = sites.map(|site| mark(&site.path, site.line, true)).collect();
        let suspects: Vec<_> = match explanation {
            Explanation::BestRule(rule) => {
                rule.suspects.iter().map(|at| mark(&at.path, at.line, false)).collect()
            }
            Explanation::Calls(calls) => {
                calls.influential.iter().map(|at| mark(&at.path, at.line, false)).collect()
            }
            _ => Vec::new(),
        };
        marks.extend(suspects.into_iter().take(MOST_SUSPECTS));
        Self::gather(&terms, &marks, sides, store, observer)
    }

    /// The same for any terms and lines.
    pub fn gather(
        terms: &[&[Condition]],
        marks: &[MarkedLine],
        mut sides: [Vec<Entry>; 2],
        store: &Store,
        observer: &dyn Observer,
    ) -> Result<Self, Error> {
        for entries in &mut sides {
            shuffle_by_name(entries);
            entries.sort_by_key(|entry| entry.verdict().is_none());
            entries.truncate(MOST_RUNS);
        }
        let (failures, entries) = (sides[0].len(), sides.concat());
        let conditions: Vec<_> = terms.iter().copied().flatten().collect();
        let selection =
            FactSelection::new(conditions.iter().map(|condition| condition.literal.fact));
        let (code, mut sample) = (CodeIndex::new(&store.units(&entries)?), Vec::new());
        let read = |entry: &Entry, run: &Run| {
            let statements = run.trace.statements(code.units()).into_keys().collect();
            let (name, facts) = (entry.name.clone(), selection.facts(run, &code));
            let summaries = run.trace.summaries.clone();
            Ok(SampledRun { name, side: 0, facts, summaries, statements })
        };
        let mut sides = (0..).map(|at| usize::from(at >= failures));
        observer.start("reading runs", Some(entries.len()));
        each_run(store, &entries, code.units(), observer, read, |_, sampled| {
            sample.extend(sampled.zip(sides.next()).map(|(run, side)| SampledRun { side, ..run }));
        })?;

        let count = |holds: &dyn Fn(&SampledRun) -> bool| {
            [0, 1].map(|side| sample.iter().filter(|run| run.side == side && holds(run)).count())
        };
        // Only running the user's own command would tell where their fact holds.
        let counted = |condition: &Condition| {
            let holds = |run: &SampledRun| condition.literal.holds(&run.facts);
            (condition.clone(), (condition.family != "user").then(|| count(&holds)))
        };
        Ok(Self {
            sample: count(&|_| true),
            terms: terms.iter().map(|term| term.iter().map(counted).collect()).collect(),
            plots: plots(&conditions, marks, &sample, code.units()),
            sources: excerpts(marks, &sample, code.units()),
            is_of_the_base: false,
        })
    }
}

/// A number that tells failing runs from passing ones, in each run of the sample.
#[derive(Debug)]
pub struct ValuePlot {
    pub title: String,
    pub place: Option<(String, u32)>,
    /// The rule's.
    pub threshold: Option<f64>,
    pub points: Vec<PlotPoint>,
}

#[derive(Debug)]
pub struct PlotPoint {
    pub run: String,
    pub is_failing: bool,
    pub value: f64,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct PlottedQuantity {
    site: SiteRef,
    is_length: bool,
    is_greatest: bool,
}

/// What the rule itself measures comes first, then the best of each line.
fn plots(
    conditions: &[&Condition],
    marks: &[MarkedLine],
    sample: &[SampledRun],
    units: &Units,
) -> Vec<ValuePlot> {
    let point = |run: &SampledRun, value: f64| {
        let is_failing = run.side == 0;
        value.is_finite().then(|| PlotPoint { run: run.name.clone(), is_failing, value })
    };
    let measured = conditions.iter().filter_map(|condition| {
        let (Cut::Above(bound) | Cut::Below(bound)) = condition.literal.cut?;
        let points =
            sample.iter().filter_map(|run| point(run, run.facts.measure(condition.literal.fact)?));
        let place = condition.sites.last().map(|site| (site.path.clone(), site.line));
        let title = condition.sentence.clone();
        Some(ValuePlot { title, place, threshold: Some(bound), points: points.collect() })
    });
    let mut plots: Vec<_> = measured.filter(|plot| !plot.points.is_empty()).collect();

    let quantities = quantities(sample, units);
    let failures = sample.iter().filter(|run| run.side == 0).count();
    let mut ranked = Vec::new();
    for (quantity, values) in &quantities {
        let (path, line) = (&units.unit(quantity.site.unit).path, units.site(quantity.site).line);
        let is_in_rule =
            marks.iter().any(|at| at.is_in_rule && (&at.path, at.line) == (path, line));
        let separation = separation(values, failures);
        if separation >= LEAST_SEPARATION[usize::from(is_in_rule)] {
            ranked.push((separation + f64::from(is_in_rule), quantity, (path.clone(), line)));
        }
    }
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut places: BTreeSet<_> = plots.iter().filter_map(|plot| plot.place.clone()).collect();
    let numbers = |quantity: &PlottedQuantity| {
        quantities[quantity].iter().map(|(_, value)| value.to_bits()).collect::<Vec<_>>()
    };
    // A value is often handed on as it is, from line to line.
    let mut drawn = BTreeSet::new();
    for (_, quantity, place) in ranked {
        if plots.len() < MOST_PLOTS && !places.contains(&place) && drawn.insert(numbers(quantity)) {
            let varies = numbers(quantity)
                != numbers(&PlottedQuantity { is_greatest: !quantity.is_greatest, ..*quantity });
            let points =
                quantities[quantity].iter().filter_map(|&(run, value)| point(run, value)).collect();
            places.insert(place.clone());
            let title = title(quantity, varies, units);
            plots.push(ValuePlot { title, place: Some(place), threshold: None, points });
        }
    }
    plots
}

fn quantities<'s>(
    sample: &'s [SampledRun],
    units: &Units,
) -> BTreeMap<PlottedQuantity, Vec<(&'s SampledRun, f64)>> {
    let mut quantities = BTreeMap::<_, Vec<_>>::new();
    for (run, summary) in
        sample.iter().flat_map(|run| run.summaries.iter().map(move |summary| (run, summary)))
    {
        let site = units.site(summary.site);
        for (is_length, range) in [(false, summary.numbers), (true, summary.lengths)] {
            for range in range.iter().filter(|_| !site.literal && !site.text.is_empty()) {
                for (is_greatest, value) in [(false, range.min), (true, range.max)] {
                    let quantity = PlottedQuantity { site: summary.site, is_length, is_greatest };
                    quantities.entry(quantity).or_default().push((run, value));
                }
            }
        }
    }
    quantities
}

/// The widest gap between the shares of failing and of passing runs that lie below some threshold.
fn separation(values: &[(&SampledRun, f64)], failures: usize) -> f64 {
    let all = [0, 1].map(|side| values.iter().filter(|(run, _)| run.side == side).count());
    if 2 * all[0] < failures || all[0] == 0 || all[1] < 3 {
        return 0.0;
    }
    let mut rising = values.to_vec();
    rising.sort_by(|a, b| a.1.total_cmp(&b.1));
    let mut below = [0.0; 2];
    let gap = |equal: &[(&SampledRun, f64)]| {
        equal.iter().for_each(|(run, _)| below[run.side] += 1.0 / all[run.side] as f64);
        f64::abs(below[0] - below[1])
    };
    rising.chunk_by(|a, b| a.1 == b.1).map(gap).fold(0.0, f64::max)
}

fn title(quantity: &PlottedQuantity, varies: bool, units: &Units) -> String {
    let of = if quantity.is_length { "the length of " } else { "" };
    let end = match (varies, quantity.is_greatest) {
        (false, _) => "",
        (true, true) => ", at its greatest",
        (true, false) => ", at its least",
    };
    format!("{of}`{}`{end}", units.site(quantity.site).text)
}

/// The lines around those that a rule points at.
#[derive(Debug)]
pub struct SourceExcerpt {
    pub path: String,
    pub lines: Vec<ExcerptLine>,
}

/// A line, with how many runs reached it.
#[derive(Debug)]
pub struct ExcerptLine {
    pub number: u32,
    pub text: String,
    pub is_in_rule: bool,
    pub is_suspect: bool,
    /// The failing runs and the passing ones.
    pub reached: [usize; 2],
}

fn excerpts(marks: &[MarkedLine], sample: &[SampledRun], units: &Units) -> Vec<SourceExcerpt> {
    let mut reached = BTreeMap::<_, [usize; 2]>::new();
    let line_of = |&at: &SiteRef| (units.unit(at.unit).path.as_str(), units.site(at).line);
    for run in sample {
        for line in BTreeSet::from_iter(run.statements.iter().map(line_of)) {
            reached.entry(line).or_default()[run.side] += 1;
        }
    }
    let file = |path: &str| {
        // Of several versions, the one that these runs went through.
        let summaries = sample.iter().flat_map(|run| &run.summaries);
        let mut own = summaries.map(|summary| units.unit(summary.site.unit));
        let unit = own.find(|unit| unit.path == path && !unit.source.is_empty())?;
        let own_marks: Vec<_> = marks.iter().filter(|mark| mark.path == path).collect();
        let has = |number, is_in_rule| {
            own_marks.iter().any(|mark| mark.line == number && mark.is_in_rule == is_in_rule)
        };
        let near = (1..).zip(unit.source.lines()).filter(|&(number, _)| {
            own_marks.iter().any(|mark| mark.line.abs_diff(number) <= CONTEXT)
        });
        let line = |(number, text): (u32, &str)| ExcerptLine {
            number,
            text: text.to_owned(),
            is_in_rule: has(number, true),
            is_suspect: has(number, false),
            reached: reached.get(&(path, number)).copied().unwrap_or_default(),
        };
        Some(SourceExcerpt { path: path.to_owned(), lines: near.map(line).collect() })
    };
    let mut seen = BTreeSet::new();
    let paths = marks.iter().map(|mark| mark.path.as_str()).filter(|&path| seen.insert(path));
    paths.filter_map(file).take(MOST_FILES).collect()
}
