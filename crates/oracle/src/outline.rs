//! What an oracle remembers of the code that it was learned on, to find its way in a later version.

use std::collections::{BTreeSet, HashMap, HashSet};

use runsayer_trace::{Digest, Function, FunctionRef, Site, SiteKey, SiteKind, Unit, Units, words};

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Outline(pub Vec<Definition>);

/// A function or a constant.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Definition {
    pub path: String,
    pub is_constant: bool,
    pub name: String,
    pub fingerprint: Digest,
    /// None if no run entered it, nor any code that names it.
    pub detail: Option<Detail>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Detail {
    pub names: Vec<String>,
    /// What it assigns, in the order of the first assignments.
    pub variables: Vec<String>,
    pub pins: Vec<Pin>,
}

/// A site that the oracle has to find again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Pin {
    pub position: Position,
    pub key: SiteKey,
    /// How many of the function's sites have its kind and tokens.
    pub equals: u32,
}

/// A site's place in its function. No rename, comment or layout moves it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Position {
    pub kind: SiteKind,
    pub anchor: u32,
    pub nth: u32,
}

/// A function or a constant of a recording.
pub(crate) struct Body<'u> {
    pub unit: &'u Unit,
    pub function: &'u Function,
    /// None for a constant.
    pub at: Option<FunctionRef>,
    /// Each with its index in the unit.
    pub sites: Vec<(usize, &'u Site)>,
}

impl<'u> Body<'u> {
    /// In an order that does not depend on where the units came from.
    pub fn all_of(units: &'u Units) -> Vec<Self> {
        let mut units: Vec<_> = units.iter().collect();
        units.sort_by_key(|unit| (&unit.path, unit.id));
        let mut bodies = Vec::new();
        for unit in units {
            let first = bodies.len();
            let body = |function, at| Self { unit, function, at, sites: Vec::new() };
            for (index, function) in (0..).zip(&unit.functions) {
                bodies.push(body(function, Some(FunctionRef { unit: unit.id, index })));
            }
            for (index, site) in unit.sites.iter().enumerate() {
                bodies[first + site.function as usize].sites.push((index, site));
            }
            bodies.extend(unit.constants.iter().map(|constant| body(constant, None)));
        }
        bodies
    }

    /// One for each site, with the key that it would have under this path and name.
    pub fn pins(&self, path: &str, name: &str) -> Vec<Pin> {
        let (mut equals, mut earlier) = (HashMap::<_, u32>::new(), HashMap::<_, u32>::new());
        for (_, site) in &self.sites {
            *equals.entry((site.kind, site.tokens)).or_default() += 1;
        }
        let pin = |&(_, site): &(usize, &Site)| {
            let Site { kind, anchor, tokens, ordinal, .. } = *site;
            let count = earlier.entry((kind, anchor)).or_default();
            Pin {
                position: Position { kind, anchor, nth: std::mem::replace(count, *count + 1) },
                key: SiteKey::new(path, name, kind, tokens, ordinal),
                equals: equals[&(kind, tokens)],
            }
        };
        self.sites.iter().map(pin).collect()
    }

    pub fn variables(&self) -> Vec<&'u str> {
        let mut seen = HashSet::new();
        let assigning = self.sites.iter().filter(|(_, site)| site.kind.assigns());
        assigning.map(|(_, site)| site.text.as_str()).filter(|text| seen.insert(*text)).collect()
    }
}

/// What other code calls a definition.
pub(crate) fn short_name(name: &str) -> &str {
    words(name).next_back().unwrap_or_default()
}

impl Outline {
    /// A function with a site that is `asked` about keeps all of its pins.
    pub fn new(
        units: &Units,
        entered: &BTreeSet<FunctionRef>,
        asked: &BTreeSet<SiteKey>,
        is_needed: impl Fn(&Pin) -> bool,
    ) -> Self {
        let bodies = Body::all_of(units);
        let was_entered = |body: &Body| body.at.is_some_and(|at| entered.contains(&at));
        let named = named_from(&bodies, was_entered);
        let definition = |body: &Body| {
            let (path, Function { name, fingerprint, names, .. }) =
                (&body.unit.path, body.function);
            let detail = || {
                let mut pins = if was_entered(body) { body.pins(path, name) } else { Vec::new() };
                if !pins.iter().any(|pin| asked.contains(&pin.key)) {
                    pins.retain(&is_needed);
                }
                let variables = body.variables().into_iter().map(str::to_owned).collect();
                Detail { names: names.clone(), variables, pins }
            };
            Definition {
                path: path.clone(),
                is_constant: body.at.is_none(),
                name: name.clone(),
                fingerprint: *fingerprint,
                detail: (was_entered(body) || named.contains(short_name(name))).then(detail),
            }
        };
        Self(BTreeSet::from_iter(bodies.iter().map(definition)).into_iter().collect())
    }
}

/// The names in the bodies to start from, and in the constants that those lead to.
fn named_from<'u>(bodies: &[Body<'u>], is_start: impl Fn(&Body) -> bool) -> HashSet<&'u str> {
    let mut constants = HashMap::<_, Vec<_>>::new();
    for body in bodies.iter().filter(|body| body.at.is_none()) {
        constants.entry(short_name(&body.function.name)).or_default().push(body.function);
    }
    let mut pending: Vec<_> =
        bodies.iter().filter(|it| is_start(it)).map(|it| it.function).collect();
    let mut named = HashSet::new();
    while let Some(function) = pending.pop() {
        for name in &function.names {
            named.insert(name.as_str());
            pending.extend(constants.remove(name.as_str()).unwrap_or_default());
        }
    }
    named
}
