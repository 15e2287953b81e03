//! Finds the rows in which bugs hide, so that a sample has them: rare categories, nulls and other
//! sorts of value, extremes, and values that are constants in the job's code.

use runsayer_wire::{flag, hash};
use rustc_hash::{FxHashMap, FxHashSet};

/// So many rows stand for each feature.
const EXAMPLES: u8 = 3;
/// A column with more values than this holds no categories.
const MOST_CATEGORIES: usize = 300;

pub struct NotableRows<'c> {
    constants: &'c FxHashSet<u64>,
    columns: Vec<ColumnFeatures>,
}

#[derive(Default)]
struct ColumnFeatures {
    /// The hash of its name.
    name: u64,
    categories: Examples,
    sorts: Examples,
    /// The least and the greatest number, each with its row.
    extremes: Option<[(f64, usize); 2]>,
}

#[derive(Default)]
struct Examples {
    counts: FxHashMap<u64, u8>,
    /// Pairs of a row and its feature.
    rows: Vec<(usize, u64)>,
}

impl Examples {
    /// False if there are enough of them.
    fn add(&mut self, row: usize, feature: u64) -> bool {
        let count = self.counts.entry(feature).or_default();
        let is_needed = *count < EXAMPLES;
        if is_needed {
            *count += 1;
            self.rows.push((row, feature));
        }
        is_needed
    }
}

impl<'c> NotableRows<'c> {
    pub fn new(constants: &'c FxHashSet<u64>) -> Self {
        Self { constants, columns: Vec::new() }
    }

    /// The column is given by its number and the hash of its name.
    pub fn note(&mut self, row: usize, (at, name): (usize, u64), cell: &[u8], cell_hash: u64) {
        if self.columns.len() <= at {
            self.columns.resize_with(at + 1, ColumnFeatures::default);
        }
        let column = &mut self.columns[at];
        column.name = name;
        let has_categories = column.categories.counts.len() <= MOST_CATEGORIES;
        if has_categories && !column.categories.add(row, cell_hash) {
            return;
        }
        let may_be_number = matches!(cell, [b'0'..=b'9' | b'-', ..]);
        let text = may_be_number.then(|| str::from_utf8(cell).ok()).flatten();
        let Some(number) = text.and_then(|text| text.parse::<f64>().ok()) else {
            let start = &cell[..cell.len().min(32)];
            let sort = if start.is_ascii() { flag::of_ascii(start) } else { flag::NON_ASCII };
            let is_padded = cell.trim_ascii().len() < cell.len();
            let sort = u64::from(sort | flag::of_length(cell.len() as u64)) << 1;
            column.sorts.add(row, sort | u64::from(is_padded));
            return;
        };
        column.sorts.add(row, u64::from(flag::of_number(number)) << 1);
        if self.constants.contains(&number.abs().to_bits()) {
            column.sorts.add(row, number.to_bits());
        }
        let [least, greatest] = column.extremes.get_or_insert([(number, row); 2]);
        if number < least.0 {
            *least = (number, row);
        } else if number > greatest.0 {
            *greatest = (number, row);
        }
    }

    /// Pairs of a row and a feature for [`runsayer_wire::PartSampler`].
    pub fn finish(self) -> impl Iterator<Item = (usize, u64)> {
        self.columns.into_iter().flat_map(|column| {
            let ColumnFeatures { name, mut categories, sorts, extremes } = column;
            if categories.counts.len() > MOST_CATEGORIES {
                categories.rows.clear();
            }
            let extremes =
                extremes.into_iter().flatten().map(|(number, row)| (row, !number.to_bits()));
            let all = categories.rows.into_iter().chain(sorts.rows).chain(extremes);
            all.map(move |(row, feature)| (row, hash(name, &feature.to_le_bytes())))
        })
    }
}
