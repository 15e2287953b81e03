//! Finding only some given facts of a run, which is quicker than finding all.

use runsayer_trace::{Run, SiteKey};
use rustc_hash::FxHashSet;

use super::{
    Code, Context, Document, FactId, FactKey, Facts, Gathering, Location, Place, Sink, VariableId,
};
use crate::Family;

pub struct Selection {
    families: Vec<Wanted>,
    sites: Sites,
}

/// What is wanted of one family.
pub(super) struct Wanted {
    family: &'static Family,
    facts: FxHashSet<u64>,
    pub variables: FxHashSet<VariableId>,
    pub sites: Sites,
}

/// The first sites of some facts.
pub(super) struct Sites(Option<FxHashSet<SiteKey>>);

impl Sites {
    pub const ANY: Self = Self(None);

    fn of<'k>(keys: impl Iterator<Item = &'k FactKey>) -> Self {
        Self(Some(keys.filter_map(|key| key.sites.first()).map(Location::key).collect()))
    }

    pub fn may_have(&self, place: Place) -> bool {
        self.0.as_ref().is_none_or(|sites| sites.contains(&place.key()))
    }
}

impl Selection {
    pub fn new(facts: impl Iterator<Item = FactId> + Clone) -> Self {
        let wanted = |family: &'static Family| {
            let own = facts.clone().filter(|fact| fact.family == family.id);
            let variables = own.clone().map(|fact| fact.variable).collect();
            let facts = own.map(FactId::within_family).collect();
            Wanted { family, facts, variables, sites: Sites::ANY }
        };
        let families = Family::behind(facts.clone()).into_iter().map(wanted).collect();
        Self { families, sites: Sites::ANY }
    }

    /// Quicker still, since keys tell where to look.
    pub fn of_keys<'k>(keys: impl Iterator<Item = &'k FactKey> + Clone) -> Self {
        let mut families = Self::new(keys.clone().map(FactKey::id)).families;
        for Wanted { family, sites, .. } in &mut families {
            *sites = Sites::of(keys.clone().filter(|key| key.family == family.name));
        }
        Self { families, sites: Sites::of(keys) }
    }

    /// `code` must have every unit of the run's trace.
    pub fn facts(&self, run: &Run, code: &Code) -> Facts {
        let documents = Document::both(run);
        let mut context = Context::new(run, code, &documents);
        context.dissected = &self.sites;
        let mut found = Gathering::default();
        for wanted @ Wanted { family, facts, .. } in &self.families {
            context.wanted = Some(wanted);
            family.observe(&context, &mut Sink::picking(family, &mut found, facts));
        }
        found.facts
    }
}
