//! Records real C, C++ and Rust programs. These tests of the recorder are here because a build
//! calls the command-line tool as its compiler.

mod builds;
mod calls;
mod cargo_builds;
mod cargo_tests;
mod expected_events;
mod frameworks;
mod gcc_builds;
mod inputs;
mod processes;
#[allow(dead_code, unused_imports, reason = "the other languages' part is unused here")]
#[path = "../../../record/tests/record/support/mod.rs"]
mod support;
mod toolchains;
