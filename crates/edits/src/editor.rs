//! Mutation-based generation of inputs, as in a fuzzer, with feedback on which edits are valid.

use fastrand::Rng;
use rustc_hash::FxHashMap;
use serde_json::value::RawValue;

use crate::dictionary::EditDictionary;
use crate::json;
use crate::spans::{FixedParts, JsonKind, JsonNode, PathHash, body, outline};
use crate::splice::{Edit, Splice};
use crate::text::{NUMBER_OPERATORS, edit_text, rename_token};

/// How often an edit is drawn before it is given up.
const DRAWS: usize = 40;
/// Even a category of edit that never gave a valid input is tried this often.
const LEAST_CHANCE: f64 = 0.01;
/// The share of the edits of a text that rename something.
const RENAMINGS: f64 = 0.15;
const BOUNDARY_BYTES: [u8; 6] = [0, 1, 0x10, 0x7f, 0x80, 0xff];
const LONGEST_BLOCK: usize = 32;

/// Makes random edits of inputs, and learns which categories of them the program accepts.
pub struct InputEditor {
    dict: EditDictionary,
    random: Rng,
    fixed: FixedParts,
    /// By category of edit.
    tallies: FxHashMap<PathHash, AcceptanceTally>,
}

/// Of one edit, ever narrower: its path with whether it is of a number, with its operator, and
/// with its left context too.
type EditCategories = [PathHash; 3];

#[derive(Clone, Copy, Default)]
struct AcceptanceTally {
    accepted: f64,
    refused: f64,
}

/// An edited input, which remembers its edits for [`InputEditor::feedback`].
#[derive(Clone, Debug)]
pub struct EditedInput {
    pub input: Vec<u8>,
    categories: Vec<EditCategories>,
}

impl InputEditor {
    pub fn new(seed: u64, fixed: FixedParts) -> Self {
        let (dict, random) = (EditDictionary::default(), Rng::with_seed(seed));
        Self { dict, random, fixed, tallies: FxHashMap::default() }
    }

    /// Later edits may borrow its parts.
    pub fn add_input(&mut self, input: &[u8]) {
        self.dict.add_input(input, &mut self.random);
    }

    /// A number or a text that the program knows.
    pub fn add_literal(&mut self, literal: &str) {
        self.dict.add_literal(literal);
    }

    /// A parameter that the program has, with a value in JSON. An object may well pass it on by name.
    pub fn add_option(&mut self, name: &str, value: &str) {
        self.dict.options.push(format!("{}: {value}", serde_json::Value::from(name)));
    }

    /// The input after up to `count` edits.
    pub fn edit(&mut self, input: &[u8], count: usize) -> EditedInput {
        let mut edited = EditedInput { input: input.to_vec(), categories: Vec::new() };
        for _ in 0..count {
            if let Some((input, categories)) = self.edit_once(&edited.input) {
                edited.input = input;
                edited.categories.push(categories);
            }
        }
        edited
    }

    /// Edits like those that made an input which the program refused become rarer.
    pub fn feedback(&mut self, edited: &EditedInput, was_accepted: bool) {
        // Of several edits, the blame goes mostly to those with a bad record.
        let risks: Vec<_> =
            edited.categories.iter().map(|categories| 1.1 - self.chance(categories)).collect();
        let all: f64 = risks.iter().sum();
        for (categories, risk) in edited.categories.iter().zip(risks) {
            for &category in categories {
                let tally = self.tallies.entry(category).or_default();
                match was_accepted {
                    true => tally.accepted += 1.0,
                    false => tally.refused += risk / all,
                }
            }
        }
    }

    /// That the program accepts such an edit. Each category is smoothed towards the wider one.
    fn chance(&self, categories: &EditCategories) -> f64 {
        let tallies = categories.iter().filter_map(|category| self.tallies.get(category));
        tallies.fold(1.0, |wider, tally| {
            (tally.accepted + wider) / (tally.accepted + tally.refused + 1.0)
        })
    }

    fn edit_once(&mut self, input: &[u8]) -> Option<(Vec<u8>, EditCategories)> {
        let format = InputFormat::of(input, &self.fixed);
        for _ in 0..DRAWS {
            let Some((path, (operator, splice))) = format.draw(&self.dict, &mut self.random) else {
                continue;
            };
            let new = splice.apply(input);
            let same = input.iter().zip(&new).take_while(|(old, new)| old == new).count();
            let before = format.left_context(&input[..same]);
            let categories = [
                path.then(NUMBER_OPERATORS.contains(&operator)),
                path.then(operator),
                path.then((operator, before)),
            ];
            let chance = self.chance(&categories).powi(3).max(LEAST_CHANCE);
            if new != input && self.random.f64() < chance {
                return Some((new, categories));
            }
        }
        None
    }
}

/// What an input is made of, which decides how it is edited.
enum InputFormat<'i> {
    /// With the running sum of the nodes' weights.
    Json(&'i str, Vec<JsonNode>, Vec<f64>),
    Text(&'i str),
    Bytes(&'i [u8]),
}

impl<'i> InputFormat<'i> {
    fn of(input: &'i [u8], fixed: &FixedParts) -> Self {
        let Ok(text) = str::from_utf8(input) else { return Self::Bytes(input) };
        let Some(nodes) = outline(text, fixed) else { return Self::Text(body(text)) };
        // The elements of a long array must not drown out the value beside it.
        let mut peers = FxHashMap::<_, f64>::default();
        nodes.iter().for_each(|node| *peers.entry(node.role()).or_default() += 1.0);
        let running = |sum: &mut f64, node: &JsonNode| {
            *sum += json::weight(node) as f64 / peers[&node.role()].powf(0.75);
            Some(*sum)
        };
        let weights = nodes.iter().scan(0.0, running).collect();
        Self::Json(text, nodes, weights)
    }

    /// An edit, and where it is. None when the one that was drawn does not apply.
    fn draw(&self, dict: &EditDictionary, random: &mut Rng) -> Option<(PathHash, Edit)> {
        let (anywhere, renames) = (PathHash::default(), random.f64() < RENAMINGS);
        Some(match self {
            Self::Json(document, nodes, _) if renames => {
                let is_scalar =
                    |node: &&JsonNode| matches!(node.kind, JsonKind::Text | JsonKind::Number);
                let parts: Vec<_> =
                    nodes.iter().filter(is_scalar).map(|node| node.span.clone()).collect();
                let (old, splice) = rename_token(document, &parts, dict, random)?;
                serde_json::from_slice::<&RawValue>(&splice.apply(document.as_bytes())).ok()?;
                (anywhere.then(old), ("rename", splice))
            }
            Self::Text(text) if renames => {
                let (old, splice) =
                    rename_token(text, std::slice::from_ref(&(0..text.len())), dict, random)?;
                (anywhere.then(old), ("rename", splice))
            }
            Self::Json(document, nodes, weights) => {
                let point = random.f64() * weights.last()?;
                let node = nodes.get(weights.partition_point(|&sum| sum <= point))?;
                (node.role(), json::edit(document, node, dict, random)?)
            }
            Self::Text(text) => {
                let donor = dict.text(anywhere, random).filter(|_| random.u8(..4) > 0);
                (anywhere, edit_text(text, donor.unwrap_or(text), dict, random)?)
            }
            Self::Bytes(input) => {
                (anywhere, edit_bytes(input, dict.binary(random).unwrap_or(input), random)?)
            }
        })
    }

    /// What comes `before` an edit: in a text the last mark, and in other inputs roughly how much.
    fn left_context(&self, before: &[u8]) -> usize {
        let mark = || before.iter().rfind(|byte| !byte.is_ascii_alphanumeric());
        match self {
            Self::Bytes(_) => before.len().min(256) / 4,
            _ => mark().map_or(0, |&byte| byte.into()),
        }
    }
}

/// For an input that is not text.
fn edit_bytes(input: &[u8], donor: &[u8], random: &mut Rng) -> Option<Edit> {
    let at = random.choice(0..input.len())?;
    let length = if random.bool() { 1 << random.u8(..3) } else { random.usize(1..=LONGEST_BLOCK) };
    let block = at..input.len().min(at + length);
    let byte = |operator, new: u8| (operator, Splice::new(at..at + 1, [new]));
    Some(match random.u8(..10) {
        0 | 1 => byte("bit", input[at] ^ 1 << random.u8(..8)),
        2 | 3 => byte("step", input[at].wrapping_add_signed(random.i8(-4..=4))),
        4 => byte("edge", *random.choice(&BOUNDARY_BYTES)?),
        5 => byte("any byte", random.u8(..)),
        6 => {
            let filling = vec![*random.choice(&BOUNDARY_BYTES)?; block.len()];
            ("fill a block", Splice::new(block, filling))
        }
        7 => ("drop a block", Splice::removal(block)),
        8 => ("repeat a block", Splice::insertion(at, &input[block])),
        // Binary formats keep a field at one offset.
        _ => ("known block", Splice::new(block.clone(), donor.get(block)?)),
    })
}
