//! What a fact is about: some sites, and a path from them.

use runsayer_trace::{SiteKey, SiteKind};

use super::code::CodePlace;

use super::description::FactKey;
use super::id::{Phrase, PhraseText, SitesHash, TextHash, VariableId};

/// It lives on the stack and carries its hash along, so making one costs a few instructions.
#[derive(Clone, Copy)]
pub(crate) struct FactVariable<'a> {
    sites: [Option<CodePlace<'a>>; FactVariable::MAX_SITES],
    sites_hash: SitesHash,
    /// The end of the path, and the variable that has the rest of it.
    step: Option<(Option<&'a FactVariable<'a>>, &'a dyn PhraseText)>,
    path_hash: TextHash,
    pub(super) class: VariableClass,
}

impl<'a> FactVariable<'a> {
    const MAX_SITES: usize = 3;

    /// The run as a whole. Its input, output and exit are paths from here.
    #[inline]
    pub fn run() -> Self {
        Self {
            sites: [None; Self::MAX_SITES],
            sites_hash: SitesHash::default(),
            step: None,
            path_hash: TextHash::EMPTY,
            class: VariableClass::of_run(VariableRole::ControlFlow),
        }
    }

    #[inline]
    pub fn at(place: CodePlace<'a>) -> Self {
        Self { class: VariableClass::at(place), ..Self::run().and(place) }
    }

    /// With a whole path, whose hash is known.
    #[inline]
    pub(super) fn along(
        place: Option<CodePlace<'a>>,
        path: &'a dyn PhraseText,
        path_hash: TextHash,
        class: VariableClass,
    ) -> Self {
        let root = place.map_or_else(Self::run, Self::at);
        Self { step: Some((None, path)), path_hash, class, ..root }
    }

    /// Adds a site, for a fact that relates several.
    #[inline]
    pub fn and(mut self, place: CodePlace<'a>) -> Self {
        let free = self.sites.iter_mut().find(|site| site.is_none());
        *free.expect("no family relates more than MAX_SITES sites") = Some(place);
        self.sites_hash = self.sites_hash.then(place.key());
        self
    }

    /// Extends the path, as in `.then(&(".", field))` or `.then(&("[", index, "]"))`.
    #[inline]
    pub fn then(&'a self, step: &'a impl Phrase) -> Self {
        Self { step: Some((Some(self), step)), path_hash: self.path_hash.then(step), ..*self }
    }

    #[inline]
    pub(super) fn id(&self) -> VariableId {
        VariableId::of(self.sites_hash, self.path_hash)
    }

    pub(super) fn places(&self) -> impl Iterator<Item = CodePlace<'a>> {
        self.sites.into_iter().flatten()
    }

    #[cold]
    pub(super) fn key(&self, family: &str, predicate: &dyn PhraseText) -> FactKey {
        let sites = self.places().map(CodePlace::location).collect();
        FactKey { family: family.to_owned(), sites, path: self.path(), predicate: predicate.text() }
    }

    fn path(&self) -> String {
        let Some((before, step)) = self.step else { return String::new() };
        before.map(Self::path).unwrap_or_default() + &step.text()
    }
}

/// What sort of variable a fact is about, since the prior finds some sorts more plausible.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct VariableClass {
    pub role: VariableRole,
    /// How many fields or elements lie between the observed value and this one.
    pub depth: u8,
    /// A short hash of the site that observed it.
    pub site: u32,
}

impl VariableClass {
    /// For what no site observes.
    pub const fn of_run(role: VariableRole) -> Self {
        Self { role, depth: 0, site: role as u32 }
    }

    #[inline]
    pub(super) fn at(place: CodePlace) -> Self {
        let is_deciding = place.kind() == SiteKind::Expression && place.parent().is_some();
        let role =
            if is_deciding { VariableRole::Deciding } else { VariableRole::of(place.kind()) };
        Self { role, depth: 0, site: Self::hash_of(place.key()) }
    }

    #[inline]
    pub(crate) fn hash_of(site: SiteKey) -> u32 {
        site.0.0 as u32
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VariableRole {
    /// The run as a whole, or the path that it took.
    ControlFlow,
    Input,
    Output,
    Argument,
    Local,
    Shared,
    Result,
    Operand,
    Expression,
    /// An expression that its statement treats by what it is.
    Deciding,
}

impl VariableRole {
    pub fn is_document(self) -> bool {
        matches!(self, Self::Input | Self::Output)
    }

    fn of(kind: SiteKind) -> Self {
        use SiteKind::*;
        match kind {
            Statement | Mark | Raise | Branch | Condition | Loop | Overflow => Self::ControlFlow,
            Argument => Self::Argument,
            Local => Self::Local,
            Global | Field => Self::Shared,
            Function | Return | Yield => Self::Result,
            Left | Right => Self::Operand,
            Division | Expression => Self::Expression,
        }
    }
}
