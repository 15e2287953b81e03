//! New inputs from old ones: small edits that tend to stay valid, and smaller versions. No I/O.
//!
//! JSON is edited by its structure, other text by its pieces and tokens, and anything else by its
//! bytes. Whatever an edit does not touch keeps its layout. A call is edited by its terms.

mod calls;
mod dictionary;
mod editor;
mod items;
mod json;
mod shrinking;
mod spans;
mod splice;
#[cfg(test)]
mod tests;
mod text;

pub use calls::{CallEditor, CodeLiterals, call_reductions, earlier_calls};
pub use editor::{EditedInput, InputEditor};
pub use items::ItemList;
pub use shrinking::reductions;
pub use spans::FixedParts;
pub use splice::{Splice, edit_distance};
