//! Grouping a store's runs, and putting them in the order in which to look at them.

mod by_facts;
mod by_tokens;
mod failing;
mod like;

use std::collections::HashSet;

use runsayer_store::Entry;

use crate::explain::Condition;
pub use by_facts::by_facts;
pub(crate) use by_facts::of_pool;
pub use by_tokens::by_tokens;
pub use failing::failing;
pub use like::{Neighbour, like};
pub use runsayer_job::crash::Crash;
pub use runsayer_learn::{Linkage, TokenMark};

#[derive(Debug)]
pub struct Triage {
    /// In the order in which to look at them, each with a position in `groups`.
    pub runs: Vec<(Entry, usize)>,
    pub groups: Vec<Group>,
}

#[derive(Debug)]
pub struct Group {
    pub size: usize,
    /// The name of the run that is most like the others.
    pub typical: String,
    pub apart: Apart,
    /// The positions of the groups that have much in common with it.
    pub related: Vec<usize>,
}

/// What sets a group apart.
#[derive(Debug)]
pub enum Apart {
    Crash(Crash),
    Fact(Condition),
    Token(TokenMark),
    Nothing,
    /// Its runs are damaged, or were recorded with other options than the rest.
    Unread,
}

impl Triage {
    /// Whether a group is of average size or less.
    pub fn is_small(&self, group: usize) -> bool {
        self.groups[group].size * self.groups.len() <= self.runs.len()
    }

    /// `members` has each group's rows, and `order` all of those, as positions in `entries`.
    fn new(entries: &[Entry], groups: Vec<Group>, members: &[Vec<usize>], order: &[usize]) -> Self {
        let mut group_of = vec![0; entries.len()];
        for (group, rows) in members.iter().enumerate() {
            rows.iter().for_each(|&row| group_of[row] = group);
        }
        Self {
            runs: order.iter().map(|&row| (entries[row].clone(), group_of[row])).collect(),
            groups,
        }
    }

    /// Puts those of `all` that it lacks in a last group.
    fn completed(mut self, mut all: Vec<Entry>) -> Self {
        let present: HashSet<_> = self.runs.iter().map(|(entry, _)| entry.id).collect();
        all.retain(|entry| !present.contains(&entry.id));
        if let Some(first) = all.first() {
            let (size, typical) = (all.len(), first.name.clone());
            self.runs.extend(all.into_iter().map(|entry| (entry, self.groups.len())));
            self.groups.push(Group { size, typical, apart: Apart::Unread, related: Vec::new() });
        }
        self
    }
}
