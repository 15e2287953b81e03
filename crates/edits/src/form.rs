//! What an input is made of, which decides how it is edited.

use fastrand::Rng;
use rustc_hash::FxHashMap;
use serde_json::value::RawValue;

use crate::outline::{Kind, Node, Place, outline};
use crate::pieces::body;
use crate::splice::Edit;
use crate::stock::Stock;
use crate::{bytes, json, renaming, text};

/// The share of the edits of a text that rename something.
const RENAMINGS: f64 = 0.15;

pub(crate) enum Form<'i> {
    /// With the running sum of the nodes' weights.
    Json(&'i str, Vec<Node>, Vec<f64>),
    Text(&'i str),
    Bytes(&'i [u8]),
}

impl<'i> Form<'i> {
    pub fn of(input: &'i [u8], fixed: Option<&str>) -> Self {
        let Ok(text) = str::from_utf8(input) else { return Self::Bytes(input) };
        let Some(nodes) = outline(text, fixed) else { return Self::Text(body(text)) };
        // The elements of a long array must not drown out the value beside it.
        let mut peers = FxHashMap::<_, f64>::default();
        nodes.iter().for_each(|node| *peers.entry(node.role()).or_default() += 1.0);
        let running = |sum: &mut f64, node: &Node| {
            *sum += json::weight(node) as f64 / peers[&node.role()].powf(0.75);
            Some(*sum)
        };
        let weights = nodes.iter().scan(0.0, running).collect();
        Self::Json(text, nodes, weights)
    }

    /// An edit, and where it is. None when the one that was drawn does not apply.
    pub fn draw(&self, stock: &Stock, random: &mut Rng) -> Option<(Place, Edit)> {
        let (anywhere, renames) = (Place::default(), random.f64() < RENAMINGS);
        Some(match self {
            Self::Json(document, nodes, _) if renames => {
                let values = nodes.iter().filter(|it| matches!(it.kind, Kind::Text | Kind::Number));
                let parts: Vec<_> = values.map(|node| node.span.clone()).collect();
                let (old, splice) = renaming::edit(document, &parts, stock, random)?;
                serde_json::from_slice::<&RawValue>(&splice.apply(document.as_bytes())).ok()?;
                (anywhere.then(old), ("rename", splice))
            }
            Self::Text(text) if renames => {
                let (old, splice) =
                    renaming::edit(text, std::slice::from_ref(&(0..text.len())), stock, random)?;
                (anywhere.then(old), ("rename", splice))
            }
            Self::Json(document, nodes, weights) => {
                let point = random.f64() * weights.last()?;
                let node = nodes.get(weights.partition_point(|&sum| sum <= point))?;
                (node.role(), json::edit(document, node, stock, random)?)
            }
            Self::Text(text) => {
                let donor = stock.text(anywhere, random).filter(|_| random.u8(..4) > 0);
                (anywhere, text::edit(text, donor.unwrap_or(text), stock, random)?)
            }
            Self::Bytes(input) => {
                (anywhere, bytes::edit(input, stock.binary(random).unwrap_or(input), random)?)
            }
        })
    }

    /// What comes `before` an edit: in a text the last mark, and in other inputs roughly how much.
    pub fn surroundings(&self, before: &[u8]) -> usize {
        match self {
            Self::Bytes(_) => before.len().min(256) / 4,
            _ => before.iter().rfind(|it| !it.is_ascii_alphanumeric()).map_or(0, |&it| it.into()),
        }
    }
}
