//! What an oracle remembers of the code that it was learned on, to find its way in a later version.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use runsayer_trace::{Digest, Function, FunctionRef, Site, SiteKey, SiteKind, Unit, Units, words};
use serde::de::IntoDeserializer;
use serde::de::value::Error;
use serde::{Deserialize, Serialize};

use crate::BadOracle;

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct CodeOutline(pub Vec<FormerDefinition>);

/// A function or a constant.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct FormerDefinition {
    pub path: String,
    pub is_constant: bool,
    pub name: String,
    pub fingerprint: Digest,
    /// None if no run entered it, nor any code that names it.
    pub detail: Option<DefinitionDetail>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct DefinitionDetail {
    pub names: Vec<String>,
    /// What it assigns, in the order of the first assignments.
    pub variables: Vec<String>,
    pub pins: Vec<PinnedSite>,
}

/// A site that the oracle has to find again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct PinnedSite {
    pub position: SitePosition,
    pub key: SiteKey,
    /// How many of the function's sites have its kind and tokens.
    pub equals: u32,
}

/// A site's place in its function. No rename, comment or layout moves it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct SitePosition {
    pub kind: SiteKind,
    pub anchor: u32,
    pub nth: u32,
}

/// A function or a constant of a recording.
pub(crate) struct CurrentDefinition<'u> {
    pub unit: &'u Unit,
    pub function: &'u Function,
    /// None for a constant.
    pub at: Option<FunctionRef>,
    /// Each with its index in the unit.
    pub sites: Vec<(usize, &'u Site)>,
}

impl FormerDefinition {
    /// The names that its code uses. Like the next two, it is empty without a detail.
    pub fn names(&self) -> &[String] {
        self.detail.as_ref().map_or(&[], |detail| &detail.names)
    }

    pub fn variables(&self) -> &[String] {
        self.detail.as_ref().map_or(&[], |detail| &detail.variables)
    }

    pub fn pins(&self) -> &[PinnedSite] {
        self.detail.as_ref().map_or(&[], |detail| &detail.pins)
    }
}

impl<'u> CurrentDefinition<'u> {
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
    pub fn pins(&self, path: &str, name: &str) -> Vec<PinnedSite> {
        let (mut equals, mut earlier) = (HashMap::<_, u32>::new(), HashMap::<_, u32>::new());
        for (_, site) in &self.sites {
            *equals.entry((site.kind, site.tokens)).or_default() += 1;
        }
        let pin = |&(_, site): &(usize, &Site)| {
            let Site { kind, anchor, tokens, ordinal, .. } = *site;
            let count = earlier.entry((kind, anchor)).or_default();
            PinnedSite {
                position: SitePosition { kind, anchor, nth: std::mem::replace(count, *count + 1) },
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

impl CodeOutline {
    /// A function with a site that is `asked` about keeps all of its pins.
    pub fn new(
        units: &Units,
        entered: &BTreeSet<FunctionRef>,
        asked: &BTreeSet<SiteKey>,
        is_needed: impl Fn(SiteKind) -> bool,
    ) -> Self {
        let bodies = CurrentDefinition::all_of(units);
        let was_entered =
            |body: &CurrentDefinition| body.at.is_some_and(|at| entered.contains(&at));
        let named = named_from(&bodies, was_entered);
        let definition = |body: &CurrentDefinition| {
            let (path, Function { name, fingerprint, names, .. }) =
                (&body.unit.path, body.function);
            let detail = || {
                let mut pins = if was_entered(body) { body.pins(path, name) } else { Vec::new() };
                if !pins.iter().any(|pin| asked.contains(&pin.key)) {
                    pins.retain(|pin| is_needed(pin.position.kind));
                }
                let variables = body.variables().into_iter().map(str::to_owned).collect();
                DefinitionDetail { names: names.clone(), variables, pins }
            };
            FormerDefinition {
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
fn named_from<'u>(
    bodies: &[CurrentDefinition<'u>],
    is_start: impl Fn(&CurrentDefinition) -> bool,
) -> HashSet<&'u str> {
    let mut constants = HashMap::<_, Vec<_>>::new();
    for body in bodies.iter().filter(|body| body.at.is_none()) {
        constants.entry(short_name(&body.function.name)).or_default().push(body.function);
    }
    let mut pending: Vec<_> =
        bodies.iter().filter(|body| is_start(body)).map(|body| body.function).collect();
    let mut named = HashSet::new();
    while let Some(function) = pending.pop() {
        for name in &function.names {
            named.insert(name.as_str());
            pending.extend(constants.remove(name.as_str()).unwrap_or_default());
        }
    }
    named
}

/// By path.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct OutlineEntry(BTreeMap<String, FileEntry>);

#[derive(Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct FileEntry {
    /// Each is a fingerprint and a name.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    other_functions: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    other_constants: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    function: Vec<DefinitionEntry>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    constant: Vec<DefinitionEntry>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct DefinitionEntry {
    name: String,
    fingerprint: Digest,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    names: String,
    /// With a tab between them, since one may have spaces in it.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    variables: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    sites: String,
}

impl OutlineEntry {
    pub fn new(outline: &CodeOutline) -> Self {
        let mut files = BTreeMap::<_, FileEntry>::new();
        for FormerDefinition { path, is_constant, name, fingerprint, detail } in &outline.0 {
            let file = files.entry(path.clone()).or_default();
            let (others, detailed) = match is_constant {
                true => (&mut file.other_constants, &mut file.constant),
                false => (&mut file.other_functions, &mut file.function),
            };
            let Some(DefinitionDetail { names, variables, pins }) = detail else {
                others.push(format!("{fingerprint} {name}"));
                continue;
            };
            detailed.push(DefinitionEntry {
                name: name.clone(),
                fingerprint: *fingerprint,
                names: names.join(" "),
                variables: variables.join("\t"),
                sites: pins.iter().map(write_pin).collect::<Vec<_>>().join(" "),
            });
        }
        Self(files)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn read(self) -> Result<CodeOutline, BadOracle> {
        let damaged = |text: &str, form: &str| {
            BadOracle::Damaged(format!("{text:?} under `code` is not of the form {form}"))
        };
        let mut definitions = Vec::new();
        for (path, file) in self.0 {
            let kinds = [
                (false, file.other_functions, file.function),
                (true, file.other_constants, file.constant),
            ];
            for (is_constant, others, detailed) in kinds {
                let definition = |name, fingerprint, detail| {
                    let path = path.clone();
                    FormerDefinition { path, is_constant, name, fingerprint, detail }
                };
                for text in others {
                    let (hash, name) = text.split_once(' ').unwrap_or_default();
                    let fingerprint = hash.parse().map_err(|_| damaged(&text, "HASH NAME"))?;
                    definitions.push(definition(name.to_owned(), fingerprint, None));
                }
                for DefinitionEntry { name, fingerprint, names, variables, sites } in detailed {
                    let pin = |text| read_pin(text).ok_or_else(|| damaged(text, PIN));
                    let detail = DefinitionDetail {
                        names: names.split_whitespace().map(str::to_owned).collect(),
                        variables: variables.split_terminator('\t').map(str::to_owned).collect(),
                        pins: sites.split_whitespace().map(pin).collect::<Result<_, _>>()?,
                    };
                    definitions.push(definition(name, fingerprint, Some(detail)));
                }
            }
        }
        definitions.sort();
        Ok(CodeOutline(definitions))
    }
}

const PIN: &str = "KIND[@ANCHOR].N=HASH[/EQUALS]";

fn write_pin(pin: &PinnedSite) -> String {
    let SitePosition { kind, anchor, nth } = pin.position;
    let anchor = if anchor == 0 { String::new() } else { format!("@{anchor}") };
    let equals = if pin.equals == 1 { String::new() } else { format!("/{}", pin.equals) };
    format!("{}{anchor}.{nth}={}{equals}", kind.name(), pin.key.0)
}

fn read_pin(text: &str) -> Option<PinnedSite> {
    let (place, identity) = text.split_once('=')?;
    let (kind, nth) = place.split_once('.')?;
    let (kind, anchor) = kind.split_once('@').unwrap_or((kind, "0"));
    let (key, equals) = identity.split_once('/').unwrap_or((identity, "1"));
    let kind = SiteKind::deserialize(IntoDeserializer::<Error>::into_deserializer(kind)).ok()?;
    let position = SitePosition { kind, anchor: anchor.parse().ok()?, nth: nth.parse().ok()? };
    Some(PinnedSite { position, key: SiteKey(key.parse().ok()?), equals: equals.parse().ok()? })
}
