//! Finding only some given facts of a run, which is quicker than finding all.

use runsayer_trace::Run;
use rustc_hash::FxHashSet;

use super::{Code, Context, Document, FactId, Facts, Sink, VariableId};
use crate::Family;

pub struct Selection(Vec<Wanted>);

struct Wanted {
    family: &'static Family,
    variables: FxHashSet<VariableId>,
    facts: FxHashSet<u64>,
}

impl Selection {
    pub fn new(facts: impl Iterator<Item = FactId> + Clone) -> Self {
        let wanted = |family: &'static Family| {
            let own = facts.clone().filter(|fact| fact.family == family.id);
            let variables = own.clone().map(|fact| fact.variable).collect();
            Wanted { family, variables, facts: own.map(FactId::within_family).collect() }
        };
        Self(Family::behind(facts.clone()).into_iter().map(wanted).collect())
    }

    /// `code` must have every unit of the run's trace.
    pub fn facts(&self, run: &Run, code: &Code) -> Facts {
        let documents = Document::both(run);
        let mut context = Context::new(run, code, &documents);
        let mut found = Facts::default();
        for Wanted { family, variables, facts } in &self.0 {
            context.wanted_parts = Some(variables);
            family.observe(&context, &mut Sink::picking(family, &mut found, facts));
        }
        found
    }
}
