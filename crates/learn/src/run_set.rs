//! A set of a table's rows, one bit each.

/// It has no trailing zero words, so equal sets compare and hash alike.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct RunSet(Vec<u64>);

impl RunSet {
    pub fn insert(&mut self, row: usize) {
        if self.0.len() <= row / 64 {
            self.0.resize(row / 64 + 1, 0);
        }
        self.0[row / 64] |= 1 << (row % 64);
    }

    pub fn contains(&self, row: usize) -> bool {
        self.word(row / 64) >> (row % 64) & 1 == 1
    }

    /// Rows `64 * index` and up.
    #[inline]
    pub fn word(&self, index: usize) -> u64 {
        self.0.get(index).copied().unwrap_or(0)
    }

    pub fn iter(&self) -> impl Iterator<Item = usize> {
        (0..self.0.len() * 64).filter(|&row| self.contains(row))
    }
}
