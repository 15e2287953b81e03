//! Dynamic reaching definitions: which assignment each variable of a call stems from, as far as
//! the sample can tell.

use runsayer_trace::{SiteKind, Summary, UnitId};
use rustc_hash::FxHashMap;

use super::code::{CodePlace, NameHash, TraceStep};

/// A call's variables just after one of its steps.
#[derive(Default)]
pub(crate) struct ReachingDefinitions<'r> {
    /// The most recent comes last.
    bindings: Vec<Binding<'r>>,
    now: u32,
}

struct Binding<'r> {
    name: NameHash,
    assignment: TraceStep<'r>,
    /// From this position on, an assignment that the call's steps lack may have replaced it.
    until: u32,
}

/// What limits the trust in an assignment.
pub(super) struct DefinitionLimits {
    /// Where a function's assignments of a name start to be missing from the sample.
    sampled_from: FxHashMap<(UnitId, u32, NameHash), u32>,
    /// The positions at which a global or field was assigned, by any call.
    shared: FxHashMap<NameHash, Vec<u32>>,
}

impl<'r> ReachingDefinitions<'r> {
    /// Older names are forgotten, so that a step's cost is bounded.
    const MOST_NAMES: usize = 64;

    /// The assignment that gave a variable its present value.
    pub fn assignment_of(&self, name: NameHash) -> Option<&TraceStep<'r>> {
        let binding = self.bindings.iter().rfind(|binding| binding.name == name)?;
        (self.now < binding.until).then_some(&binding.assignment)
    }

    /// The assignments of earlier steps that still stand, the most recent first.
    pub fn earlier(&self) -> impl Iterator<Item = &TraceStep<'r>> {
        let standing = self.bindings.iter().rev().filter(|binding| self.now < binding.until);
        standing.map(|binding| &binding.assignment).filter(|step| step.at != self.now)
    }

    /// Visits each step of one call, once it has taken effect.
    pub(super) fn walk(
        &mut self,
        frame: &[TraceStep<'r>],
        limits: &DefinitionLimits,
        mut visit: impl FnMut(&TraceStep<'r>, &Self),
    ) {
        self.bindings.clear();
        for step in frame {
            self.now = step.at;
            if let Some(name) = step.place.defines() {
                let until = limits.trusted_until(name, step);
                self.bind(Binding { name, assignment: *step, until });
            }
            visit(step, self);
        }
    }

    fn bind(&mut self, binding: Binding<'r>) {
        let old = self.bindings.iter().rposition(|old| old.name == binding.name);
        if let Some(index) = old.or((self.bindings.len() == Self::MOST_NAMES).then_some(0)) {
            self.bindings.remove(index);
        }
        self.bindings.push(binding);
    }
}

impl DefinitionLimits {
    pub fn new<'r>(
        summaries: impl Iterator<Item = (CodePlace<'r>, &'r Summary)>,
        steps: impl Iterator<Item = TraceStep<'r>>,
    ) -> Self {
        let mut sampled_from = FxHashMap::<_, u32>::default();
        for (place, summary) in summaries {
            if let (Some(name), Some(from)) = (place.defines(), summary.sampled_from) {
                let earliest = sampled_from.entry(in_function(place, name)).or_insert(from);
                *earliest = from.min(*earliest);
            }
        }
        let mut shared = FxHashMap::<_, Vec<u32>>::default();
        for step in steps.filter(|step| is_shared(step.place)) {
            if let Some(name) = step.place.defines() {
                shared.entry(name).or_default().push(step.at);
            }
        }
        Self { sampled_from, shared }
    }

    fn trusted_until(&self, name: NameHash, step: &TraceStep) -> u32 {
        let sampled = self.sampled_from.get(&in_function(step.place, name));
        let positions = is_shared(step.place).then(|| &self.shared[&name]);
        let replaced = positions.and_then(|all| all.get(all.partition_point(|&at| at <= step.at)));
        let until = sampled.into_iter().chain(replaced).min();
        until.map_or(u32::MAX, |&until| until.max(step.at + 1))
    }
}

fn in_function(place: CodePlace, name: NameHash) -> (UnitId, u32, NameHash) {
    (place.unit().id, place.site().function, name)
}

fn is_shared(place: CodePlace) -> bool {
    matches!(place.kind(), SiteKind::Global | SiteKind::Field)
}
