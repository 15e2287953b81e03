//! The calls in a trace's sample.

use std::collections::BTreeMap;

use crate::{FrameId, FunctionRef, Outcome, SiteKind, SiteRef, Trace, Units, Value};

#[derive(Clone, Debug, PartialEq)]
pub struct Call<'t> {
    pub frame: FrameId,
    pub caller: Option<FunctionRef>,
    pub callee: FunctionRef,
    /// In the order of the parameters; each site's text is the parameter's name.
    pub arguments: Vec<(SiteRef, &'t Value)>,
    pub ending: Ending<'t>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Ending<'t> {
    Returned(&'t Value),
    Raised(&'t Value),
    /// It ended without a result, as a generator does when it is closed.
    Abandoned,
    /// The run ended first.
    Unfinished,
}

impl Trace {
    /// The sampled calls as they return, then the unfinished ones, innermost first.
    pub fn calls(&self, units: &Units) -> Vec<Call<'_>> {
        let mut open = BTreeMap::<FrameId, Call>::new();
        let mut calls = Vec::new();
        for event in &self.events {
            let Some(frame) = event.frame else { continue };
            let site = self.summary(event.site).site;
            match (units.site(site).kind, event.value.map(|id| self.value(id))) {
                (SiteKind::Function, _) if event.outcome == Outcome::CALLED => {
                    let call = Call {
                        frame,
                        caller: self.frame(frame).caller,
                        callee: units.function_of(site),
                        arguments: Vec::new(),
                        ending: Ending::Abandoned,
                    };
                    open.insert(frame, call);
                }
                (SiteKind::Function, _) => calls.extend(open.remove(&frame)),
                (kind, Some(value)) => match (kind, open.get_mut(&frame)) {
                    (SiteKind::Argument, Some(call)) => call.arguments.push((site, value)),
                    (SiteKind::Return, Some(call)) => call.ending = Ending::Returned(value),
                    (SiteKind::Raise, Some(call)) => call.ending = Ending::Raised(value),
                    _ => {}
                },
                (_, None) => {}
            }
        }
        let unfinished = open.into_values().rev();
        calls.extend(unfinished.map(|call| Call { ending: Ending::Unfinished, ..call }));
        calls
    }
}
