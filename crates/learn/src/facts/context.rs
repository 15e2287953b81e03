//! One run as families see it. Each view is worked out at most once, and only if a family asks.

use std::cell::OnceCell;

use runsayer_trace::{Outcome, Run, SiteKind, Summary, Value};

use super::holder::Holder;
use super::parts::Parts;
use super::scope::Definitions;
use super::selection::{Sites, Wanted};
use super::{Code, Document, Place};

pub(crate) struct Context<'r> {
    pub run: &'r Run,
    /// The input and the output.
    pub documents: &'r [Document<'r>; 2],
    code: &'r Code,
    /// By summary.
    places: Vec<Place<'r>>,
    statements: OnceCell<Vec<(Place<'r>, u64)>>,
    by_frame: OnceCell<Vec<Step<'r>>>,
    /// When only some facts are wanted: those of the family at work.
    pub(super) wanted: Option<&'r Wanted>,
    /// Values are taken apart once, for all families.
    pub(super) dissected: &'r Sites,
    pub(super) holders: OnceCell<Vec<Holder<'r>>>,
    pub(super) parts: OnceCell<Parts<'r>>,
    pub(super) definitions: OnceCell<Definitions>,
}

/// An event of the sample, with its references followed.
#[derive(Clone, Copy)]
pub(crate) struct Step<'r> {
    /// Its position in the sample.
    pub at: u32,
    pub place: Place<'r>,
    pub outcome: Outcome,
    pub value: Option<&'r Value>,
}

impl Step<'_> {
    /// Of the steps of one call, which start with the call itself.
    pub fn arguments(call: &[Self]) -> impl Iterator<Item = &Self> {
        call.iter().skip(1).take_while(|it| it.place.kind() == SiteKind::Argument)
    }
}

impl<'r> Context<'r> {
    pub(super) fn new(run: &'r Run, code: &'r Code, documents: &'r [Document<'r>; 2]) -> Self {
        Self {
            run,
            documents,
            parts: OnceCell::new(),
            code,
            places: run.trace.summaries.iter().map(|summary| code.place(summary.site)).collect(),
            statements: OnceCell::new(),
            by_frame: OnceCell::new(),
            wanted: None,
            dissected: &Sites::ANY,
            holders: OnceCell::new(),
            definitions: OnceCell::new(),
        }
    }

    /// Every site that ran. Summaries are exact, so prefer them to the sample.
    pub fn summaries(&self) -> impl Iterator<Item = (Place<'r>, &'r Summary)> {
        self.places.iter().copied().zip(&self.run.trace.summaries)
    }

    pub fn of_kind(&self, kind: SiteKind) -> impl Iterator<Item = (Place<'r>, &'r Summary)> {
        self.summaries().filter(move |(place, _)| place.kind() == kind)
    }

    /// Every statement that started, and how often.
    pub fn statements(&self) -> &[(Place<'r>, u64)] {
        self.statements.get_or_init(|| {
            let counts = self.run.trace.statements(self.code.units());
            counts.into_iter().map(|(site, count)| (self.code.place(site), count)).collect()
        })
    }

    /// The sample, in order.
    pub fn steps(&self) -> impl Iterator<Item = Step<'r>> {
        (0..).zip(&self.run.trace.events).map(|(at, event)| Step {
            at,
            place: self.places[event.site.0 as usize],
            outcome: event.outcome,
            value: event.value.map(|id| self.run.trace.value(id)),
        })
    }

    /// The sample, one call at a time. Steps that belong to no call are left out.
    pub fn frames(&self) -> impl Iterator<Item = &[Step<'r>]> {
        let frame = |step: &Step| self.run.trace.events[step.at as usize].frame;
        let steps = self.by_frame.get_or_init(|| {
            let mut steps: Vec<_> = self.steps().filter(|step| frame(step).is_some()).collect();
            steps.sort_by_key(frame);
            steps
        });
        steps.chunk_by(move |a, b| frame(a) == frame(b))
    }
}
