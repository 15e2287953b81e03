//! Units of instrumented code, their functions, and references into them.

use std::collections::BTreeSet;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::{Digest, Site, SiteKey};

/// Equal ids mean equal units, in any store.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct UnitId(pub Digest);

/// One version of one instrumented source file, or of one class in it, with its sites.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Unit {
    pub id: UnitId,
    /// The file's path below its source root, with `/` between the parts.
    pub path: String,
    /// What the language writes before a function of this file, such as `shop.pricing.`.
    pub qualifier: String,
    pub source: String,
    pub functions: Vec<Function>,
    pub sites: Vec<Site>,
    /// The code that gives each global or static variable its first value. It has no sites.
    pub constants: Vec<Function>,
}

/// A function, or the code of a file that is in none.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Function {
    /// Qualified within its file, such as `Cart.total`.
    pub name: String,
    pub line: u32,
    /// Hash of the function's code, whatever its layout, its comments and the names in it.
    pub fingerprint: Digest,
    /// The names that it uses, other than its locals', in the order of their first use.
    pub names: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct FunctionRef {
    pub unit: UnitId,
    pub index: u32,
}

/// A site in one version of one file. It means nothing without that [`Unit`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct SiteRef {
    pub unit: UnitId,
    pub index: u32,
}

impl Unit {
    pub fn function_of(&self, site: &Site) -> &Function {
        &self.functions[site.function as usize]
    }

    pub fn key(&self, site: &Site) -> SiteKey {
        let function = &self.function_of(site).name;
        SiteKey::new(&self.path, function, site.kind, site.tokens, site.ordinal)
    }

    /// The text of a line, counted from 1, without its indentation.
    pub fn line(&self, number: u32) -> &str {
        let mut lines = self.source.lines();
        lines.nth(number.saturating_sub(1) as usize).unwrap_or_default().trim()
    }

    /// Whether every index in the unit points at something. Check it after reading one.
    pub fn is_consistent(&self) -> bool {
        let is_site = |index: u32| (index as usize) < self.sites.len();
        self.sites.iter().all(|site| {
            (site.function as usize) < self.functions.len()
                && site.parent.is_none_or(is_site)
                && site.leads_to.iter().all(|&(_, statement)| is_site(statement))
        })
    }
}

/// Sets each site's ordinal. Overloads and lambdas share a name, so their sites count together.
pub fn assign_ordinals(sites: &mut [Site], functions: &[Function]) {
    let mut counts = FxHashMap::<_, u32>::default();
    for site in sites {
        let name = functions[site.function as usize].name.as_str();
        let count = counts.entry((name, site.kind, site.tokens)).or_default();
        site.ordinal = std::mem::replace(count, *count + 1);
    }
}

/// The identifiers in a qualified name or a path. Bare numbers are a compiler's, and are left out.
pub fn words(name: &str) -> impl DoubleEndedIterator<Item = &str> {
    let parts = name.split(|c: char| !c.is_alphanumeric() && c != '_');
    parts.filter(|part| !part.bytes().all(|byte| byte.is_ascii_digit()))
}

/// The units that some traces refer to.
///
/// Look-ups panic on a reference that is not here; [`crate::Trace::is_consistent`] rules that out.
#[derive(Clone, Debug, Default)]
pub struct Units(FxHashMap<UnitId, Arc<Unit>>);

impl Units {
    pub fn insert(&mut self, unit: Arc<Unit>) {
        self.0.insert(unit.id, unit);
    }

    pub fn get(&self, id: UnitId) -> Option<&Arc<Unit>> {
        self.0.get(&id)
    }

    pub fn only(&self, ids: &BTreeSet<UnitId>) -> Self {
        Self(ids.iter().filter_map(|&id| Some((id, Arc::clone(self.get(id)?)))).collect())
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }

    pub fn iter(&self) -> impl Iterator<Item = &Arc<Unit>> {
        self.0.values()
    }

    pub fn unit(&self, id: UnitId) -> &Unit {
        &self.0[&id]
    }

    pub fn site(&self, at: SiteRef) -> &Site {
        &self.unit(at.unit).sites[at.index as usize]
    }

    pub fn key(&self, at: SiteRef) -> SiteKey {
        self.unit(at.unit).key(self.site(at))
    }

    pub fn function_of(&self, at: SiteRef) -> FunctionRef {
        FunctionRef { unit: at.unit, index: self.site(at).function }
    }

    pub fn function(&self, at: FunctionRef) -> &Function {
        &self.unit(at.unit).functions[at.index as usize]
    }

    pub fn qualified_name(&self, at: FunctionRef) -> String {
        format!("{}{}", self.unit(at.unit).qualifier, self.function(at).name)
    }

    pub fn has_site(&self, at: SiteRef) -> bool {
        self.get(at.unit).is_some_and(|unit| (at.index as usize) < unit.sites.len())
    }

    pub fn has_function(&self, at: FunctionRef) -> bool {
        self.get(at.unit).is_some_and(|unit| (at.index as usize) < unit.functions.len())
    }
}
