//! Names the test cases of Catch2 and doctest, whose own names need not be unique.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Mutex, PoisonError};

use super::{add_alias, begin_named};

/// By the name of a run: the files and lines of the cases that would have it.
static LOCATIONS: Mutex<BTreeMap<String, BTreeSet<(String, u32)>>> = Mutex::new(BTreeMap::new());

pub struct Case {
    pub file: String,
    pub line: u32,
    /// Empty if it is in none.
    pub suite: String,
    pub name: String,
}

impl Case {
    /// The path of a file depends on where it was built.
    fn run_name(&self) -> String {
        let file = self.file.rsplit('/').next().unwrap_or_default();
        let separator = if self.suite.is_empty() { "" } else { "::" };
        format!("{file}::{}{separator}{}", self.suite, self.name)
    }

    pub fn register(self) {
        let mut locations = LOCATIONS.lock().unwrap_or_else(PoisonError::into_inner);
        locations.entry(self.run_name()).or_default().insert((self.file, self.line));
    }

    /// Namesakes are numbered as they are written, since they may run in any order.
    pub fn begin(self) {
        let (mut name, own) = (self.run_name(), (self.file, self.line));
        let locations = LOCATIONS.lock().unwrap_or_else(PoisonError::into_inner);
        let namesakes = locations.get(&name).filter(|namesakes| namesakes.contains(&own));
        let earlier = namesakes.map_or(0, |namesakes| namesakes.range(..&own).count());
        drop(locations);
        if earlier > 0 {
            name += &format!(" ({})", earlier + 1);
        }
        begin_named(&name);
        add_alias(&own.0, &self.name);
        add_alias("", &self.name);
    }
}
