//! What a labelling command did.

use runsayer_store::Entry;

use crate::{escape, words};

pub fn one_text(entry: &Entry) -> String {
    format!("{}: {}\n", escape::line(&entry.name), words::standing(&entry.label))
}
