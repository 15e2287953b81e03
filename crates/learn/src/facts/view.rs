//! One run as families see it. Each view is worked out at most once, and only if a family asks.

use std::cell::OnceCell;

use runsayer_trace::{Flags, Range, Run, SiteKey, SiteKind, Summary};
use rustc_hash::{FxHashMap, FxHashSet};

use super::code::{CodeIndex, CodePlace, SiteFilter, TraceStep};
use super::decomposition::decompose;
use super::definitions::{DefinitionLimits, ReachingDefinitions};
use super::description::shown;
use super::documents::RunDocument;
use super::id::VariableId;
use super::parts::{ValuePart, ValueParts};
use super::variable::FactVariable;

pub(crate) struct RunView<'r> {
    pub run: &'r Run,
    /// The input and the output.
    pub documents: &'r [RunDocument<'r>; 2],
    code: &'r CodeIndex,
    /// By summary.
    places: Vec<CodePlace<'r>>,
    statements: OnceCell<Vec<(CodePlace<'r>, u64)>>,
    by_frame: OnceCell<Vec<TraceStep<'r>>>,
    /// When only some facts are wanted: those of the family at work.
    pub wanted: Option<&'r WantedVariables>,
    /// The sites whose values are taken apart. That is done once, for all families.
    pub decomposed: &'r SiteFilter,
    value_summaries: OnceCell<Vec<ValueSummary<'r>>>,
    parts: OnceCell<ValueParts<'r>>,
    definitions: OnceCell<DefinitionLimits>,
}

/// The values of one variable, operand or expression; or of a function, for all of its returns.
#[derive(Clone, Copy)]
pub(crate) struct ValueSummary<'r> {
    pub place: CodePlace<'r>,
    /// Exact over the whole run.
    pub flags: Flags,
    pub numbers: Option<Range>,
    pub lengths: Option<Range>,
}

/// Where one family needs to look, when only some of its facts are wanted.
pub(crate) struct WantedVariables {
    pub ids: FxHashSet<VariableId>,
    pub sites: SiteFilter,
}

impl<'r> RunView<'r> {
    pub fn new(run: &'r Run, code: &'r CodeIndex, documents: &'r [RunDocument<'r>; 2]) -> Self {
        Self {
            run,
            documents,
            parts: OnceCell::new(),
            code,
            places: run.trace.summaries.iter().map(|summary| code.place(summary.site)).collect(),
            statements: OnceCell::new(),
            by_frame: OnceCell::new(),
            wanted: None,
            decomposed: &SiteFilter::ANY,
            value_summaries: OnceCell::new(),
            definitions: OnceCell::new(),
        }
    }

    /// Every site that ran. Summaries are exact, so prefer them to the sample.
    pub fn summaries(&self) -> impl Iterator<Item = (CodePlace<'r>, &'r Summary)> {
        self.places.iter().copied().zip(&self.run.trace.summaries)
    }

    pub fn of_kind(&self, kind: SiteKind) -> impl Iterator<Item = (CodePlace<'r>, &'r Summary)> {
        self.summaries().filter(move |(place, _)| place.kind() == kind)
    }

    /// Every statement that started, and how often.
    pub fn statements(&self) -> &[(CodePlace<'r>, u64)] {
        self.statements.get_or_init(|| {
            let counts = self.run.trace.statements(self.code.units());
            counts.into_iter().map(|(site, count)| (self.code.place(site), count)).collect()
        })
    }

    /// The sample, in order.
    pub fn steps(&self) -> impl Iterator<Item = TraceStep<'r>> {
        (0..).zip(&self.run.trace.events).map(|(at, event)| TraceStep {
            at,
            place: self.places[event.site.0 as usize],
            outcome: event.outcome,
            value: event.value.map(|id| self.run.trace.value(id)),
        })
    }

    /// The sample, one call at a time. Steps that belong to no call are left out.
    pub fn frames(&self) -> impl Iterator<Item = &[TraceStep<'r>]> {
        let frame = |step: &TraceStep| self.run.trace.events[step.at as usize].frame;
        let steps = self.by_frame.get_or_init(|| {
            let mut steps: Vec<_> = self.steps().filter(|step| frame(step).is_some()).collect();
            steps.sort_by_key(frame);
            steps
        });
        steps.chunk_by(move |a, b| frame(a) == frame(b))
    }

    pub fn value_summaries(&self) -> &[ValueSummary<'r>] {
        self.value_summaries.get_or_init(|| {
            let mut all = Vec::<ValueSummary>::new();
            let mut results = FxHashMap::<SiteKey, usize>::default();
            for (site, summary) in self.summaries() {
                let Some(place) = site.value_source() else { continue };
                let index = match site.kind() {
                    SiteKind::Return => *results.entry(place.key()).or_insert(all.len()),
                    _ => all.len(),
                };
                let (flags, numbers, lengths) = (summary.flags, summary.numbers, summary.lengths);
                match all.get_mut(index) {
                    Some(result) => {
                        result.flags = result.flags.with(flags);
                        result.numbers = Range::join(result.numbers, numbers);
                        result.lengths = Range::join(result.lengths, lengths);
                    }
                    None => all.push(ValueSummary { place, flags, numbers, lengths }),
                }
            }
            all
        })
    }

    /// A value of the sample that had any of the flags.
    pub(super) fn example(&self, source: CodePlace, flags: Flags) -> Option<String> {
        let is_source = |place: CodePlace| place.key() == source.key();
        let steps = self.steps().filter(|step| step.place.value_source().is_some_and(is_source));
        steps.filter_map(|step| step.value).find(|value| Flags::of(value).has_any(flags)).map(shown)
    }

    /// Visits each part that held anything. Its facts must be about the variable given with it.
    pub fn each_part(&self, visit: impl FnMut(ValuePart<'_, 'r>, &FactVariable)) {
        let parts = self.parts.get_or_init(|| {
            let steps = self.steps().zip(&self.run.trace.events);
            decompose(self.documents, self.decomposed, steps, self.frames())
        });
        parts.each(|id| self.wanted.is_none_or(|wanted| wanted.ids.contains(id)), visit);
    }

    /// Visits each step of each call, with the call's variables as that step left them. A fact's
    /// first site must be that of one of the call's steps.
    pub fn walk_scopes(&self, mut visit: impl FnMut(&TraceStep<'r>, &ReachingDefinitions<'r>)) {
        let limits =
            self.definitions.get_or_init(|| DefinitionLimits::new(self.summaries(), self.steps()));
        let mut scope = ReachingDefinitions::default();
        let is_wanted =
            |step: &TraceStep| self.wanted.is_none_or(|wanted| wanted.sites.may_have(step.place));
        for frame in self.frames().filter(|frame| frame.iter().any(is_wanted)) {
            scope.walk(frame, limits, &mut visit);
        }
    }
}
