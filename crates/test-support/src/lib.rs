//! What the tests of several crates share: fixtures, and where the toolchains are.
//!
//! A plain `cargo test` may use Rust, a bare `python3`, cc and git. A test that needs more, or takes
//! more than about a second, is marked like this, and cargo prints the reason:
//!
//! ```text
//! #[test]
//! #[ignore = "needs a JDK; run scripts/test"]
//! ```
//!
//! `scripts/test` runs the unmarked tests with only those tools on `PATH`, so a missing mark fails
//! there. Then it runs the marked ones with every toolchain.

mod fixtures;
mod toolchains;

pub use fixtures::{copy_fixture, files_below, repository, write_file};
pub use toolchains::{
    Python, QUICK_START_JVM, catch2, default_python, jars, jvm_tools, oldest_and_newest_pythons,
    oldest_python, pythons,
};
