//! What families need to know of the program, worked out once for all of its runs.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use runsayer_trace::{Digest, Outcome, Site, SiteKey, SiteKind, SiteRef, Unit, UnitId, Units};
use rustc_hash::FxHashMap;

use super::Location;
use super::words::{quoted, shortened};

/// Units, each indexed when a run first needs it. Threads share one.
pub struct Code {
    units: Units,
    files: FxHashMap<UnitId, OnceLock<File>>,
    aliases: HashMap<UnitId, Arc<Alias>>,
}

/// What a unit's sites went by in another version of the code. Facts get their ids from it, and
/// their words from the unit.
pub struct Alias {
    /// By site.
    pub keys: Vec<SiteKey>,
    /// By site, for those that assign a variable which had another name.
    pub variables: HashMap<usize, String>,
}

struct File {
    unit: Arc<Unit>,
    alias: Arc<Alias>,
    /// By site: the variable that it assigns.
    defines: Vec<Option<Name>>,
    /// By site: the variables that it reads.
    uses: Vec<Vec<Name>>,
    /// By function: its [`SiteKind::Function`] site.
    entries: Vec<Option<u32>>,
}

/// A variable's name, cheap to compare.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Name(Digest);

/// A site, with the way to everything that is known about it.
#[derive(Clone, Copy)]
pub(crate) struct Place<'c> {
    file: &'c File,
    index: u32,
}

impl Code {
    pub fn new(units: &Units) -> Self {
        Self::with_aliases(units, HashMap::new())
    }

    pub fn with_aliases(units: &Units, aliases: HashMap<UnitId, Alias>) -> Self {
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

    pub(crate) fn place(&self, at: SiteRef) -> Place<'_> {
        let index = || {
            let unit = self.units.get(at.unit).expect("each file has a unit");
            File::new(unit.clone(), self.aliases.get(&at.unit).cloned())
        };
        Place { file: self.files[&at.unit].get_or_init(index), index: at.index }
    }
}

impl File {
    fn new(unit: Arc<Unit>, alias: Option<Arc<Alias>>) -> Self {
        let name = |text: &String| Name(Digest::of(text.as_bytes()));
        let mut entries = vec![None; unit.functions.len()];
        for (index, site) in (0..).zip(&unit.sites) {
            if site.kind == SiteKind::Function {
                entries[site.function as usize].get_or_insert(index);
            }
        }
        let sites = || unit.sites.iter();
        let own = || Alias { keys: sites().map(|it| unit.key(it)).collect(), variables: [].into() };
        Self {
            alias: alias.unwrap_or_else(|| Arc::new(own())),
            defines: sites().map(|site| site.kind.assigns().then(|| name(&site.text))).collect(),
            uses: sites().map(|site| site.uses.iter().map(name).collect()).collect(),
            entries,
            unit,
        }
    }
}

impl<'c> Place<'c> {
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

    pub fn defines(self) -> Option<Name> {
        self.file.defines[self.index as usize]
    }

    pub fn uses(self) -> &'c [Name] {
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

    pub(super) fn location(self) -> Location {
        let (unit, site) = (self.unit(), self.site());
        let function = unit.function_of(site);
        Location {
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
