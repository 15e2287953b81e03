//! Builds C, C++ and Rust programs so that they can be recorded.

use std::path::PathBuf;

pub use runsayer_record::build::{
    Build, Language, MUTANTS_VARIABLE, compile, link_for_rustc, wrap_rustc,
};

use crate::Error;

/// This program, which a build calls as its compiler.
pub fn own_path() -> Result<PathBuf, Error> {
    std::env::current_exe().map_err(Error::reading("runsayer".as_ref()))
}
