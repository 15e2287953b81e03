//! What edits take their material from: known inputs, and the program's own literals.

use fastrand::Rng;
use rustc_hash::FxHashMap;

use crate::spans::{FixedParts, JsonKind, PathHash, body, is_number, outline};

const RESERVOIR_SIZE: usize = 128;
const LONGEST_PART: usize = 1 << 16;

#[derive(Default)]
pub(crate) struct EditDictionary {
    /// JSON values as they were written, by path and by role.
    values: Reservoirs,
    /// The items of arrays and objects, by the container's role.
    items: Reservoirs,
    /// The contents of JSON strings, by role. Inputs of plain text are at the default path.
    texts: Reservoirs,
    binaries: Reservoir<Vec<u8>>,
    /// Members for any JSON object.
    pub options: Vec<String>,
    pub words: Vec<String>,
    pub numbers: Vec<u128>,
}

type Reservoirs = FxHashMap<PathHash, Reservoir<String>>;

/// A uniform sample of what it was offered, by reservoir sampling.
#[derive(Default)]
struct Reservoir<T> {
    kept: Vec<T>,
    offered: usize,
}

impl<T: AsRef<[u8]> + PartialEq> Reservoir<T> {
    fn offer(&mut self, part: T, random: &mut Rng) {
        if part.as_ref().len() > LONGEST_PART || self.kept.contains(&part) {
            return;
        }
        self.offered += 1;
        if self.kept.len() < RESERVOIR_SIZE {
            self.kept.push(part);
        } else if let Some(older) = self.kept.get_mut(random.usize(..self.offered)) {
            *older = part;
        }
    }
}

impl EditDictionary {
    pub fn add_input(&mut self, input: &[u8], random: &mut Rng) {
        let Ok(text) = str::from_utf8(input) else {
            return self.binaries.offer(input[..input.len().min(LONGEST_PART)].to_vec(), random);
        };
        let mut offer = |reservoirs: &mut Reservoirs, path, part: &str| {
            reservoirs.entry(path).or_default().offer(part.to_owned(), random);
        };
        let Some(nodes) = outline(text, &FixedParts::None) else {
            return offer(&mut self.texts, PathHash::default(), body(text));
        };
        for node in nodes {
            let raw = &text[node.span.clone()];
            offer(&mut self.values, node.path, raw);
            offer(&mut self.values, node.role(), raw);
            for item in &node.items {
                offer(&mut self.items, node.role(), &text[item.clone()]);
            }
            if let (JsonKind::Text, Ok(content)) = (node.kind, serde_json::from_str::<String>(raw))
            {
                offer(&mut self.texts, node.role(), &content);
            }
        }
    }

    pub fn add_literal(&mut self, literal: &str) {
        match literal.parse() {
            Ok(number) if is_number(literal) => self.numbers.push(number),
            _ => self.words.push(literal.to_owned()),
        }
    }

    pub fn value(&self, path: PathHash, random: &mut Rng) -> Option<&str> {
        pick(&self.values, path, random)
    }

    pub fn item(&self, path: PathHash, random: &mut Rng) -> Option<&str> {
        pick(&self.items, path, random)
    }

    pub fn text(&self, path: PathHash, random: &mut Rng) -> Option<&str> {
        pick(&self.texts, path, random)
    }

    pub fn binary(&self, random: &mut Rng) -> Option<&[u8]> {
        random.choice(&self.binaries.kept).map(Vec::as_slice)
    }
}

fn pick<'s>(all: &'s Reservoirs, path: PathHash, random: &mut Rng) -> Option<&'s str> {
    random.choice(&all.get(&path)?.kept).map(String::as_str)
}
