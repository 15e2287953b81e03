//! The value from one assignment was read by a statement.

use runsayer_trace::KeptKinds;

use super::Family;
use crate::facts::{Context, Sink, Variable, Words};

pub(super) static FAMILY: Family = Family::sampled("def-use", observe).in_tree();

fn observe(context: &Context, sink: &mut Sink) {
    if !context.run.trace.kept.has(KeptKinds::BRANCHES) {
        return;
    }
    context.walk_scopes(|step, scope| {
        for statement in step.place.leads_to(step.outcome) {
            for assignment in statement.uses().iter().filter_map(|&name| scope.assignment_of(name))
            {
                let definition = assignment.place;
                sink.holds(&Variable::at(definition).and(statement), "read", || {
                    Words::was(
                        format!("the {} of line {}", definition.code(), definition.site().line),
                        format!("used on line {}", statement.site().line),
                    )
                });
            }
        }
    });
}
