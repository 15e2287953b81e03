//! What all kernels share: their interface, their normalisation, and a cache.

use std::sync::{Arc, Mutex};

use rustc_hash::FxHashMap;

use crate::graph::{CallGraph, FlowGraph};
use crate::progress::{StepProgress, WorkStopped, run_steps};

/// The kernel of every pair of some functions.
pub type GramMatrix = Vec<Vec<f64>>;

/// Functions that have been made ready for others to be compared with them.
pub trait KernelBasis: Sync {
    /// For each value of the parameter, the kernel of `function` with the first `count` functions.
    fn compare(&self, function: &CallGraph, count: usize) -> Vec<Vec<f64>>;

    /// For each value of the parameter, the Gram matrix of the functions that it was made from.
    fn grams(
        &self,
        functions: &[&CallGraph],
        progress: &dyn StepProgress,
    ) -> Result<Vec<GramMatrix>, WorkStopped> {
        let lower = |row| self.compare(functions[row], row + 1);
        let rows = run_steps(progress, "Comparing graphs", functions.len(), lower)?;
        let gram = |parameter: usize| {
            let cell = |a: usize, b: usize| rows[a.max(b)][parameter][a.min(b)];
            (0..rows.len()).map(|a| (0..rows.len()).map(|b| cell(a, b)).collect()).collect()
        };
        Ok((0..rows.first().map_or(0, Vec::len)).map(gram).collect())
    }
}

/// `own` are the kernels of the two with themselves. An empty graph is like nothing.
pub fn cosine(shared: f64, own: [f64; 2]) -> f64 {
    if shared > 0.0 { shared / (own[0] * own[1]).sqrt() } else { 0.0 }
}

/// Visits each pair of one of `left` and one of `right` whose keys are equal. Both are sorted.
pub fn join<T>(left: &[(u64, T)], mut right: &[(u64, T)], mut visit: impl FnMut(&T, &T)) {
    for (key, one) in left {
        right = &right[right.iter().take_while(|(other, _)| other < key).count()..];
        for (_, other) in right.iter().take_while(|(other, _)| other == key) {
            visit(one, other);
        }
    }
}

/// A value for each distinct graph, since many functions share their callees.
#[derive(Default)]
pub struct GraphCache<T>(Mutex<FxHashMap<Arc<FlowGraph>, Arc<T>>>);

impl<T> GraphCache<T> {
    pub fn get(&self, graph: &Arc<FlowGraph>, compute: impl FnOnce() -> T) -> Arc<T> {
        let known = || self.0.lock().expect("nothing panics with the lock");
        if let Some(value) = known().get(graph) {
            return Arc::clone(value);
        }
        let value = Arc::new(compute());
        known().insert(Arc::clone(graph), Arc::clone(&value));
        value
    }
}
