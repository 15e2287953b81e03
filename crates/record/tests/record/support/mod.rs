//! What the tests share.

pub mod claims;
mod jdk;
mod project;
mod python;
mod recording;
mod value_text;

pub use jdk::{Jdk, default_jdk, jdks, newest_jdk, oldest_jdk, on_oldest_and_newest_jdk};
pub use project::{Project, Tool, case};
pub use python::{on_every_python, on_oldest_and_newest_python};
pub use recording::Recording;
