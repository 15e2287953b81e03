//! What families need to know of the program's sites, indexed once for all of its runs.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use runsayer_trace::{
    Digest, Outcome, Site, SiteKey, SiteKind, SiteRef, Unit, UnitId, Units, Value,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::description::{FactKey, SiteLocation, quoted, shortened};

/// Units, each indexed when a run first needs it. Threads share one.
pub struct CodeIndex {
    units: Units,
    files: FxHashMap<UnitId, OnceLock<UnitIndex>>,
    aliases: HashMap<UnitId, Arc<SiteAliases>>,
}

/// What a unit's sites went by in another version of the code. Facts get their ids from it, and
/// their words from the unit.
pub struct SiteAliases {
    /// By site.
    pub keys: Vec<SiteKey>,
    /// By site, for those that assign a variable which had another name.
    pub variables: HashMap<usize, String>,
}

struct UnitIndex {
    unit: Arc<Unit>,
    alias: Arc<SiteAliases>,
    /// By site: the variable that it assigns.
    defines: Vec<Option<NameHash>>,
    /// By site: the variables that it reads.
    uses: Vec<Vec<NameHash>>,
    /// By function: its [`SiteKind::Function`] site.
    entries: Vec<Option<u32>>,
}

/// A variable's name, cheap to compare.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct NameHash(Digest);

/// A site, with the way to everything that is known about it.
#[derive(Clone, Copy)]
pub(crate) struct CodePlace<'c> {
    file: &'c UnitIndex,
    index: u32,
}

impl CodeIndex {
    pub fn new(units: &Units) -> Self {
        Self::with_aliases(units, HashMap::new())
    }

    pub fn with_aliases(units: &Units, aliases: HashMap<UnitId, SiteAliases>) -> Self {
        let aliases = aliases.into_iter().map(|(unit, alias)| (unit, Arc::new(alias))).collect();
        let files = units.iter().map(|unit| (unit.id, OnceLock::new())).collect();
        Self { units: units.clone(), files, aliases }
    }

    pub fn units(&self) -> &Units {
        &self.units
    }

    pub fn key(&self, at: SiteRef) -> SiteKey {
        self.place(at).key()
    }

    /// The observed code, for a sentence.
    pub fn quoted(&self, at: SiteRef) -> String {
        self.place(at).code()
    }

    pub(crate) fn place(&self, at: SiteRef) -> CodePlace<'_> {
        let index = || {
            let unit = self.units.get(at.unit).expect("each file has a unit");
            UnitIndex::new(unit.clone(), self.aliases.get(&at.unit).cloned())
        };
        CodePlace { file: self.files[&at.unit].get_or_init(index), index: at.index }
    }
}

impl UnitIndex {
    fn new(unit: Arc<Unit>, alias: Option<Arc<SiteAliases>>) -> Self {
        let name = |text: &String| NameHash(Digest::of(text.as_bytes()));
        let mut entries = vec![None; unit.functions.len()];
        for (index, site) in (0..).zip(&unit.sites) {
            if site.kind == SiteKind::Function {
                entries[site.function as usize].get_or_insert(index);
            }
        }
        let sites = || unit.sites.iter();
        let keys = || sites().map(|site| unit.key(site)).collect();
        let own = || SiteAliases { keys: keys(), variables: HashMap::new() };
        Self {
            alias: alias.unwrap_or_else(|| Arc::new(own())),
            defines: sites().map(|site| site.kind.assigns().then(|| name(&site.text))).collect(),
            uses: sites().map(|site| site.uses.iter().map(name).collect()).collect(),
            entries,
            unit,
        }
    }
}

impl<'c> CodePlace<'c> {
    pub fn unit(self) -> &'c Unit {
        &self.file.unit
    }

    pub fn site(self) -> &'c Site {
        &self.file.unit.sites[self.index as usize]
    }

    pub fn kind(self) -> SiteKind {
        self.site().kind
    }

    #[inline]
    pub fn key(self) -> SiteKey {
        self.file.alias.keys[self.index as usize]
    }

    /// The name of the variable that it assigns, for a fact's path.
    #[inline]
    pub fn variable(self) -> &'c str {
        self.file.alias.variables.get(&(self.index as usize)).unwrap_or(&self.site().text)
    }

    pub fn defines(self) -> Option<NameHash> {
        self.file.defines[self.index as usize]
    }

    pub fn uses(self) -> &'c [NameHash] {
        &self.file.uses[self.index as usize]
    }

    /// The site that stands for the function around this one.
    pub fn entry(self) -> Option<Self> {
        Some(Self { index: self.file.entries[self.site().function as usize]?, ..self })
    }

    /// For an operand: its comparison or division.
    pub fn parent(self) -> Option<Self> {
        Some(Self { index: self.site().parent?, ..self })
    }

    /// The statements that start when this site has the outcome.
    pub fn leads_to(self, outcome: Outcome) -> impl Iterator<Item = Self> {
        let leads = self.site().leads_to.iter().filter(move |lead| lead.0 == outcome);
        leads.map(move |&(_, index)| Self { index, ..self })
    }

    /// The observed code, for a sentence.
    pub fn code(self) -> String {
        quoted(&self.site().text)
    }

    /// The function's name, for a sentence.
    pub fn function(self) -> String {
        quoted(&self.unit().function_of(self.site()).name)
    }

    /// The place that this site's values count for. A literal's say nothing, unless returned.
    pub fn value_source(self) -> Option<Self> {
        use SiteKind::*;
        match self.kind() {
            Return => self.entry().or(Some(self)),
            Argument | Yield | Local | Global | Field | Left | Right | Division | Expression => {
                (!self.site().literal).then_some(self)
            }
            Statement | Mark | Function | Raise | Branch | Condition | Loop | Overflow => None,
        }
    }

    /// A [`Self::value_source`] as the subject of a sentence.
    pub fn subject(self) -> String {
        match self.kind() {
            SiteKind::Function => format!("the result of {}", self.function()),
            SiteKind::Return => format!("the result of {} at this return", self.function()),
            SiteKind::Yield => format!("a value that {} yielded", self.function()),
            SiteKind::Argument => format!("the argument {} of {}", self.code(), self.function()),
            _ => self.code(),
        }
    }

    /// Like [`Self::subject`], for a fact that follows each of a function's returns by itself.
    pub fn subject_at_one_site(self) -> String {
        let is_return =
            |site: &&Site| site.kind == SiteKind::Return && site.function == self.site().function;
        let mut returns = self.unit().sites.iter().filter(is_return);
        match self.kind() {
            SiteKind::Function if returns.nth(1).is_some() => {
                format!("{} at one of its returns", self.subject())
            }
            _ => self.subject(),
        }
    }

    pub(super) fn location(self) -> SiteLocation {
        let (unit, site) = (self.unit(), self.site());
        let function = unit.function_of(site);
        SiteLocation {
            path: unit.path.clone(),
            line: site.line,
            source: shortened(unit.line(site.line), 160),
            function: function.name.clone(),
            kind: site.kind,
            tokens: site.tokens,
            ordinal: site.ordinal,
        }
    }
}

/// An event of the sample, with its references followed.
#[derive(Clone, Copy)]
pub(crate) struct TraceStep<'r> {
    /// Its position in the sample.
    pub at: u32,
    pub place: CodePlace<'r>,
    pub outcome: Outcome,
    pub value: Option<&'r Value>,
}

impl TraceStep<'_> {
    /// Of the steps of one call, which start with the call itself.
    pub fn arguments(call: &[Self]) -> impl Iterator<Item = &Self> {
        call.iter().skip(1).take_while(|step| step.place.kind() == SiteKind::Argument)
    }
}

/// The first sites of some facts.
pub(crate) struct SiteFilter(Option<FxHashSet<SiteKey>>);

impl SiteFilter {
    pub const ANY: Self = Self(None);

    pub fn of<'k>(keys: impl Iterator<Item = &'k FactKey>) -> Self {
        Self(Some(keys.filter_map(|key| key.sites.first()).map(SiteLocation::key).collect()))
    }

    pub fn may_have(&self, place: CodePlace) -> bool {
        self.0.as_ref().is_none_or(|sites| sites.contains(&place.key()))
    }
}
