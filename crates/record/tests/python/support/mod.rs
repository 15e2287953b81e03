//! What the tests share.

pub mod claims;
mod project;
mod recording;
mod value_text;

pub use project::{Project, case, on_every_python, pythons};
pub use recording::Recording;
