//! What a fact is about: some sites, and a path from them.

use super::id::{SitesHash, TextHash};
use super::phrase::Phrase;
use super::{Class, Document, Location, Place, Role, VariableId};

/// It lives on the stack and carries its hash along, so making one costs a few instructions.
#[derive(Clone, Copy)]
pub(crate) struct Variable<'a> {
    sites: [Option<Place<'a>>; Variable::MAX_SITES],
    sites_hash: SitesHash,
    /// The end of the path, and the variable that has the rest of it.
    step: Option<(Option<&'a Variable<'a>>, &'a dyn Phrase)>,
    path_hash: TextHash,
    pub(super) class: Class,
}

impl<'a> Variable<'a> {
    const MAX_SITES: usize = 3;

    /// The run as a whole. Its input, output and exit are paths from here.
    #[inline]
    pub fn run() -> Self {
        Self {
            sites: [None; Self::MAX_SITES],
            sites_hash: SitesHash::default(),
            step: None,
            path_hash: TextHash::EMPTY,
            class: Class::of_run(Role::Course),
        }
    }

    #[inline]
    pub fn at(place: Place<'a>) -> Self {
        Self { class: Class::at(place), ..Self::run().and(place) }
    }

    pub fn document(document: &'a Document) -> Self {
        let class = Class::of_run(document.role);
        Self::along(None, &document.name, document.name.hash_after(TextHash::EMPTY), class)
    }

    /// With a whole path, whose hash is known.
    #[inline]
    pub(super) fn along(
        place: Option<Place<'a>>,
        path: &'a dyn Phrase,
        path_hash: TextHash,
        class: Class,
    ) -> Self {
        Self {
            step: Some((None, path)),
            path_hash,
            class,
            ..place.map_or_else(Self::run, Self::at)
        }
    }

    /// Adds a site, for a fact that relates several.
    #[inline]
    pub fn and(mut self, place: Place<'a>) -> Self {
        let free = self.sites.iter_mut().find(|site| site.is_none());
        *free.expect("no family relates more than MAX_SITES sites") = Some(place);
        self.sites_hash = self.sites_hash.then(place.key());
        self
    }

    /// Extends the path, as in `.then(&(".", field))` or `.then(&("[", index, "]"))`.
    #[inline]
    pub fn then(&'a self, step: &'a impl Phrase) -> Self {
        Self { step: Some((Some(self), step)), path_hash: step.hash_after(self.path_hash), ..*self }
    }

    #[inline]
    pub(super) fn id(&self) -> VariableId {
        VariableId::of(self.sites_hash, self.path_hash)
    }

    pub(super) fn places(&self) -> impl Iterator<Item = Place<'a>> {
        self.sites.into_iter().flatten()
    }

    pub(super) fn locations(&self) -> Vec<Location> {
        self.places().map(|place| place.location()).collect()
    }

    pub fn path(&self) -> String {
        let Some((before, step)) = self.step else { return String::new() };
        let mut path = before.map(Self::path).unwrap_or_default();
        step.write(&mut path);
        path
    }
}
