//! The value from one assignment was read by a statement.

use runsayer_trace::KeptKinds;

use crate::facts::{FactFamily, FactSink, FactVariable, FactWords, RunView};

pub(super) static FAMILY: FactFamily = FactFamily::sampled("def-use", observe).in_tree();

fn observe(view: &RunView, sink: &mut FactSink) {
    if !view.run.trace.kept.has(KeptKinds::BRANCHES) {
        return;
    }
    view.walk_scopes(|step, scope| {
        for statement in step.place.leads_to(step.outcome) {
            for assignment in statement.uses().iter().filter_map(|&name| scope.assignment_of(name))
            {
                let definition = assignment.place;
                sink.holds(&FactVariable::at(definition).and(statement), "read", || {
                    FactWords::was(
                        format!("the {} of line {}", definition.code(), definition.site().line),
                        format!("used on line {}", statement.site().line),
                    )
                });
            }
        }
    });
}
