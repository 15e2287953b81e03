//! Which assignment each variable of a call stems from, as far as the sample can tell.

use runsayer_trace::{SiteKind, UnitId};
use rustc_hash::FxHashMap;

use super::code::Name;
use super::context::Step;
use super::{Context, Place};

/// A call's variables just after one of its steps.
#[derive(Default)]
pub(crate) struct Scope<'r> {
    /// The most recent comes last.
    bindings: Vec<Binding<'r>>,
    now: u32,
}

struct Binding<'r> {
    name: Name,
    assignment: Step<'r>,
    /// From this position on, an assignment that the call's steps lack may have replaced it.
    until: u32,
}

/// What limits the trust in an assignment.
pub(super) struct Definitions {
    /// Where a function's assignments of a name start to be missing from the sample.
    sampled_from: FxHashMap<(UnitId, u32, Name), u32>,
    /// The positions at which a global or field was assigned, by any call.
    shared: FxHashMap<Name, Vec<u32>>,
}

impl<'r> Scope<'r> {
    /// Older names are forgotten, so that a step's cost is bounded.
    const MOST_NAMES: usize = 64;

    /// The assignment that gave a variable its present value.
    pub fn assignment_of(&self, name: Name) -> Option<&Step<'r>> {
        let binding = self.bindings.iter().rfind(|binding| binding.name == name)?;
        (self.now < binding.until).then_some(&binding.assignment)
    }

    /// The assignments that still stand, the most recent first.
    pub fn assignments(&self) -> impl Iterator<Item = &Step<'r>> {
        let standing = self.bindings.iter().rev().filter(|binding| self.now < binding.until);
        standing.map(|binding| &binding.assignment)
    }

    fn bind(&mut self, binding: Binding<'r>) {
        let old = self.bindings.iter().rposition(|old| old.name == binding.name);
        if let Some(index) = old.or((self.bindings.len() == Self::MOST_NAMES).then_some(0)) {
            self.bindings.remove(index);
        }
        self.bindings.push(binding);
    }
}

impl Definitions {
    fn new(context: &Context) -> Self {
        let mut sampled_from = FxHashMap::<_, u32>::default();
        for (place, summary) in context.summaries() {
            if let (Some(name), Some(from)) = (place.defines(), summary.sampled_from) {
                let earliest = sampled_from.entry(in_function(place, name)).or_insert(from);
                *earliest = from.min(*earliest);
            }
        }
        let mut shared = FxHashMap::<_, Vec<u32>>::default();
        for step in context.steps().filter(|step| is_shared(step.place)) {
            if let Some(name) = step.place.defines() {
                shared.entry(name).or_default().push(step.at);
            }
        }
        Self { sampled_from, shared }
    }

    fn trusted_until(&self, name: Name, step: &Step) -> u32 {
        let sampled = self.sampled_from.get(&in_function(step.place, name));
        let positions = is_shared(step.place).then(|| &self.shared[&name]);
        let replaced = positions.and_then(|all| all.get(all.partition_point(|&at| at <= step.at)));
        let until = sampled.into_iter().chain(replaced).min();
        until.map_or(u32::MAX, |&until| until.max(step.at + 1))
    }
}

fn in_function(place: Place, name: Name) -> (UnitId, u32, Name) {
    (place.unit().id, place.site().function, name)
}

fn is_shared(place: Place) -> bool {
    matches!(place.kind(), SiteKind::Global | SiteKind::Field)
}

impl<'r> Context<'r> {
    /// Visits each step of each call, with the call's variables as that step left them. A fact's
    /// first site must be that of one of the call's steps.
    pub fn walk_scopes(&self, mut visit: impl FnMut(&Step<'r>, &Scope<'r>)) {
        let definitions = self.definitions.get_or_init(|| Definitions::new(self));
        let mut scope = Scope::default();
        let is_wanted = |step: &Step| self.wanted.is_none_or(|it| it.sites.may_have(step.place));
        for frame in self.frames().filter(|frame| frame.iter().any(is_wanted)) {
            scope.bindings.clear();
            for step in frame {
                scope.now = step.at;
                if let Some(name) = step.place.defines() {
                    let until = definitions.trusted_until(name, step);
                    scope.bind(Binding { name, assignment: *step, until });
                }
                visit(step, &scope);
            }
        }
    }
}
