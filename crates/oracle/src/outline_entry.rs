//! An outline as the oracle file has it.

use std::collections::BTreeMap;

use runsayer_trace::{Digest, SiteKey, SiteKind};
use serde::de::IntoDeserializer;
use serde::de::value::Error;
use serde::{Deserialize, Serialize};

use crate::BadOracle;
use crate::outline::{Definition, Detail, Outline, Pin, Position};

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
    pub fn new(outline: &Outline) -> Self {
        let mut files = BTreeMap::<_, FileEntry>::new();
        for Definition { path, is_constant, name, fingerprint, detail } in &outline.0 {
            let file = files.entry(path.clone()).or_default();
            let (others, detailed) = match is_constant {
                true => (&mut file.other_constants, &mut file.constant),
                false => (&mut file.other_functions, &mut file.function),
            };
            let Some(Detail { names, variables, pins }) = detail else {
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

    pub fn read(self) -> Result<Outline, BadOracle> {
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
                let mut add = |name, fingerprint, detail| {
                    let path = path.clone();
                    definitions.push(Definition { path, is_constant, name, fingerprint, detail });
                };
                for text in others {
                    let read = text.split_once(' ').and_then(|it| Some((it.0.parse().ok()?, it.1)));
                    let (fingerprint, name) = read.ok_or_else(|| damaged(&text, "HASH NAME"))?;
                    add(name.to_owned(), fingerprint, None);
                }
                for DefinitionEntry { name, fingerprint, names, variables, sites } in detailed {
                    let pin = |text| read_pin(text).ok_or_else(|| damaged(text, PIN));
                    let detail = Detail {
                        names: names.split_whitespace().map(str::to_owned).collect(),
                        variables: variables.split_terminator('\t').map(str::to_owned).collect(),
                        pins: sites.split_whitespace().map(pin).collect::<Result<_, _>>()?,
                    };
                    add(name, fingerprint, Some(detail));
                }
            }
        }
        definitions.sort();
        Ok(Outline(definitions))
    }
}

const PIN: &str = "KIND[@ANCHOR].N=HASH[/EQUALS]";

fn write_pin(pin: &Pin) -> String {
    let Position { kind, anchor, nth } = pin.position;
    let anchor = if anchor == 0 { String::new() } else { format!("@{anchor}") };
    let equals = if pin.equals == 1 { String::new() } else { format!("/{}", pin.equals) };
    format!("{}{anchor}.{nth}={}{equals}", kind.name(), pin.key.0)
}

fn read_pin(text: &str) -> Option<Pin> {
    let (place, identity) = text.split_once('=')?;
    let (kind, nth) = place.split_once('.')?;
    let (kind, anchor) = kind.split_once('@').unwrap_or((kind, "0"));
    let (key, equals) = identity.split_once('/').unwrap_or((identity, "1"));
    let kind = SiteKind::deserialize(IntoDeserializer::<Error>::into_deserializer(kind)).ok()?;
    let position = Position { kind, anchor: anchor.parse().ok()?, nth: nth.parse().ok()? };
    Some(Pin { position, key: SiteKey(key.parse().ok()?), equals: equals.parse().ok()? })
}
