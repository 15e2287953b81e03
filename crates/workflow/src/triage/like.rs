//! The runs that are most like one.

use runsayer_job::{Error, Observer, runs};
use runsayer_store::{Entry, Store};

use crate::Hints;
use crate::pool::Pool;

#[derive(Debug)]
pub struct Neighbour {
    pub entry: Entry,
    /// From 0 to 1, which is a run with the same facts.
    pub likeness: f64,
}

pub fn like(
    store: &Store,
    name: &str,
    count: usize,
    hints: &Hints,
    observer: &dyn Observer,
) -> Result<Vec<Neighbour>, Error> {
    let wanted = runs::find(store, name)?;
    let pool = Pool::new(store, store.entries()?, hints, observer)?;
    let Some(row) = pool.entries.iter().position(|entry| entry.id == wanted.id) else {
        return Err(Error::usage(format!(
            "{name:?} cannot be compared with the others; record it again"
        )));
    };
    let all = pool.entries.into_iter().zip(pool.gist.space.likeness_to(row));
    let others = all.filter(|(entry, _)| entry.id != wanted.id);
    let mut others: Vec<_> =
        others.map(|(entry, likeness)| Neighbour { entry, likeness }).collect();
    others.sort_by(|a, b| b.likeness.total_cmp(&a.likeness));
    others.truncate(count);
    Ok(others)
}
