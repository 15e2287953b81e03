//! TEMPORARY
use std::collections::HashMap;
use std::sync::{LazyLock, RwLock};
pub static KNOBS: LazyLock<RwLock<HashMap<String, f64>>> = LazyLock::new(Default::default);
pub fn knob(name: &str, default: f64) -> f64 {
    KNOBS.read().unwrap().get(name).copied().unwrap_or(default)
}
