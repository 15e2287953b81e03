//! Makes edits, and learns which kinds of them the program accepts.

use fastrand::Rng;
use rustc_hash::FxHashMap;

use crate::form::Form;
use crate::numbers;
use crate::outline::Place;
use crate::stock::Stock;

/// How often an edit is drawn before it is given up.
const DRAWS: usize = 40;
/// Even a kind of edit that never gave a valid input is tried this often.
const LEAST_CHANCE: f64 = 0.01;

pub struct Editor {
    stock: Stock,
    random: Rng,
    fixed: Option<String>,
    /// By kind of edit.
    records: FxHashMap<Place, Record>,
}

/// Of one edit, ever narrower: its place and whether it is of a number, its way, and what is before it.
type Kinds = [Place; 3];

#[derive(Clone, Copy, Default)]
struct Record {
    accepted: f64,
    refused: f64,
}

#[derive(Clone, Debug)]
pub struct Edited {
    pub input: Vec<u8>,
    kinds: Vec<Kinds>,
}

impl Editor {
    /// The field `fixed` of a JSON object is never changed.
    pub fn new(seed: u64, fixed: Option<String>) -> Self {
        let (stock, random) = (Stock::default(), Rng::with_seed(seed));
        Self { stock, random, fixed, records: FxHashMap::default() }
    }

    /// Later edits may borrow its parts.
    pub fn add_input(&mut self, input: &[u8]) {
        self.stock.add_input(input, &mut self.random);
    }

    /// A number or a text that the program knows.
    pub fn add_literal(&mut self, literal: &str) {
        self.stock.add_literal(literal);
    }

    /// A parameter that the program has, with a value in JSON. An object may well pass it on by name.
    pub fn add_option(&mut self, name: &str, value: &str) {
        self.stock.options.push(format!("{}: {value}", serde_json::Value::from(name)));
    }

    /// The input after up to `count` edits.
    pub fn edit(&mut self, input: &[u8], count: usize) -> Edited {
        let mut edited = Edited { input: input.to_vec(), kinds: Vec::new() };
        for _ in 0..count {
            if let Some((input, kinds)) = self.edit_once(&edited.input) {
                edited.input = input;
                edited.kinds.push(kinds);
            }
        }
        edited
    }

    /// Edits like those that made an input which the program refused become rarer.
    pub fn note(&mut self, edited: &Edited, was_accepted: bool) {
        // Of several edits, the blame goes mostly to those with a bad record.
        let risks: Vec<_> = edited.kinds.iter().map(|kinds| 1.1 - self.chance(kinds)).collect();
        let all: f64 = risks.iter().sum();
        for (kinds, risk) in edited.kinds.iter().zip(risks) {
            for &kind in kinds {
                let record = self.records.entry(kind).or_default();
                match was_accepted {
                    true => record.accepted += 1.0,
                    false => record.refused += risk / all,
                }
            }
        }
    }

    /// That the program accepts such an edit. A kind is like the wider one until it has a record.
    fn chance(&self, kinds: &Kinds) -> f64 {
        let records = kinds.iter().filter_map(|kind| self.records.get(kind));
        records.fold(1.0, |wider, it| (it.accepted + wider) / (it.accepted + it.refused + 1.0))
    }

    fn edit_once(&mut self, input: &[u8]) -> Option<(Vec<u8>, Kinds)> {
        let form = Form::of(input, self.fixed.as_deref());
        for _ in 0..DRAWS {
            let Some((place, (way, splice))) = form.draw(&self.stock, &mut self.random) else {
                continue;
            };
            let new = splice.apply(input);
            let same = input.iter().zip(&new).take_while(|(old, new)| old == new).count();
            let before = form.surroundings(&input[..same]);
            let kinds = [
                place.then(numbers::WAYS.contains(&way)),
                place.then(way),
                place.then((way, before)),
            ];
            let chance = self.chance(&kinds).powi(3).max(LEAST_CHANCE);
            if new != input && self.random.f64() < chance {
                return Some((new, kinds));
            }
        }
        None
    }
}
