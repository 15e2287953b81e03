//! What edits take their material from: known inputs, and the program's own literals.

use fastrand::Rng;
use rustc_hash::FxHashMap;

use crate::outline::{Kind, Place, outline};
use crate::pieces::{body, is_number};

const MOST_PER_SHELF: usize = 128;
const LONGEST_PART: usize = 1 << 16;

#[derive(Default)]
pub(crate) struct Stock {
    /// JSON values as they were written, by place and by role.
    values: FxHashMap<Place, Shelf<String>>,
    /// The items of arrays and objects, by the container's role.
    items: FxHashMap<Place, Shelf<String>>,
    /// What JSON strings say, by role. Inputs of plain text are at the default place.
    texts: FxHashMap<Place, Shelf<String>>,
    binaries: Shelf<Vec<u8>>,
    /// Members for any JSON object.
    pub options: Vec<String>,
    pub words: Vec<String>,
    pub numbers: Vec<u128>,
}

/// An even sample of what it was offered.
#[derive(Default)]
struct Shelf<T> {
    kept: Vec<T>,
    offered: usize,
}

impl<T: AsRef<[u8]> + PartialEq> Shelf<T> {
    fn offer(&mut self, part: T, random: &mut Rng) {
        if part.as_ref().len() > LONGEST_PART || self.kept.contains(&part) {
            return;
        }
        self.offered += 1;
        if self.kept.len() < MOST_PER_SHELF {
            self.kept.push(part);
        } else if let Some(older) = self.kept.get_mut(random.usize(..self.offered)) {
            *older = part;
        }
    }
}

impl Stock {
    pub fn add_input(&mut self, input: &[u8], random: &mut Rng) {
        let Ok(text) = str::from_utf8(input) else {
            return self.binaries.offer(input[..input.len().min(LONGEST_PART)].to_vec(), random);
        };
        let mut offer = |shelves: &mut FxHashMap<_, Shelf<String>>, place, part: &str| {
            shelves.entry(place).or_default().offer(part.to_owned(), random);
        };
        let Some(nodes) = outline(text, None) else {
            return offer(&mut self.texts, Place::default(), body(text));
        };
        for node in nodes {
            let raw = &text[node.span.clone()];
            offer(&mut self.values, node.place, raw);
            offer(&mut self.values, node.role(), raw);
            for item in &node.items {
                offer(&mut self.items, node.role(), &text[item.clone()]);
            }
            if let (Kind::Text, Ok(said)) = (node.kind, serde_json::from_str::<String>(raw)) {
                offer(&mut self.texts, node.role(), &said);
            }
        }
    }

    pub fn add_literal(&mut self, literal: &str) {
        match literal.parse() {
            Ok(number) if is_number(literal) => self.numbers.push(number),
            _ => self.words.push(literal.to_owned()),
        }
    }

    pub fn value(&self, place: Place, random: &mut Rng) -> Option<&str> {
        pick(&self.values, place, random)
    }

    pub fn item(&self, place: Place, random: &mut Rng) -> Option<&str> {
        pick(&self.items, place, random)
    }

    pub fn text(&self, place: Place, random: &mut Rng) -> Option<&str> {
        pick(&self.texts, place, random)
    }

    pub fn binary(&self, random: &mut Rng) -> Option<&[u8]> {
        random.choice(&self.binaries.kept).map(Vec::as_slice)
    }
}

fn pick<'s>(
    shelves: &'s FxHashMap<Place, Shelf<String>>,
    place: Place,
    random: &mut Rng,
) -> Option<&'s str> {
    random.choice(&shelves.get(&place)?.kept).map(String::as_str)
}
