//! Bounds a search through the members of a type.

use std::cell::Cell;

/// Each level of unions or bases multiplies the ways down, so a bound on the depth is not enough.
const MOST_STEPS: usize = 2000;

#[derive(Default)]
pub struct Search {
    steps: Cell<usize>,
}

impl Search {
    /// Whether it may look into one more type.
    pub fn goes_on(&self) -> bool {
        self.steps.replace(self.steps.get() + 1) < MOST_STEPS
    }
}
