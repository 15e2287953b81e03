//! Which of some things each run has, at one bit a thing.

use std::collections::HashMap;
use std::hash::Hash;

use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
pub(crate) struct Incidence<T> {
    things: Vec<T>,
    rows: Vec<Vec<u8>>,
    /// Needed only while rows are added.
    #[serde(skip, default = "HashMap::new")]
    positions: HashMap<T, usize>,
}

impl<T> Default for Incidence<T> {
    fn default() -> Self {
        Self { things: Vec::new(), rows: Vec::new(), positions: HashMap::new() }
    }
}

impl<T: Copy + Eq + Hash> Incidence<T> {
    pub fn push(&mut self, things: impl IntoIterator<Item = T>) {
        let mut row = Vec::new();
        for thing in things {
            let position = *self.positions.entry(thing).or_insert_with(|| {
                self.things.push(thing);
                self.things.len() - 1
            });
            row.resize(row.len().max(position / 8 + 1), 0);
            row[position / 8] |= 1 << (position % 8);
        }
        self.rows.push(row);
    }

    /// Each thing that some of these rows have, with how many of them do.
    pub fn counts(&self, rows: impl IntoIterator<Item = usize>) -> impl Iterator<Item = (T, u32)> {
        let mut counts = vec![0; self.things.len()];
        for row in rows {
            for (counts, byte) in counts.chunks_mut(8).zip(&self.rows[row]) {
                for (bit, count) in counts.iter_mut().enumerate() {
                    *count += u32::from(byte >> bit & 1);
                }
            }
        }
        self.all().zip(counts).filter(|&(_, count)| count > 0)
    }

    pub fn in_any(&self, rows: impl IntoIterator<Item = usize>) -> impl Iterator<Item = T> {
        self.counts(rows).map(|(thing, _)| thing)
    }

    pub fn all(&self) -> impl Iterator<Item = T> {
        self.things.iter().copied()
    }
}
