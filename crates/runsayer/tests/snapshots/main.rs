//! What every command prints, in text and JSON, as transcripts in `transcripts/`.
//!
//! After a change that is meant, run `INSTA_UPDATE=always cargo test --test snapshots` and read the
//! diff. These tests use only the binary, `python3` and `git`. Their projects are in
//! `testdata/snapshots`, and print nothing that depends on the version of Python.

mod changes;
mod formats;
mod generating;
mod labelling;
mod learning;
mod pages;
mod project;
mod recording;
mod relations;
mod schema;
mod setup;
