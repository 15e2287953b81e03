//! What has been worked out about each distinct graph, since many functions share their callees.

use std::sync::{Arc, Mutex};

use rustc_hash::FxHashMap;

use crate::Graph;

#[derive(Default)]
pub struct Memo<T>(Mutex<FxHashMap<Arc<Graph>, Arc<T>>>);

impl<T> Memo<T> {
    pub fn get(&self, graph: &Arc<Graph>, work_out: impl FnOnce() -> T) -> Arc<T> {
        let known = || self.0.lock().expect("nothing panics with the lock");
        if let Some(value) = known().get(graph) {
            return Arc::clone(value);
        }
        let value = Arc::new(work_out());
        known().insert(Arc::clone(graph), Arc::clone(&value));
        value
    }
}
