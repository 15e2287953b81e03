//! Records the programs in `testdata` with the real toolchains that `scripts/test` installs.
//!
//! One target, since each one is linked separately.

mod jvm;
mod python;
#[allow(unused_imports, reason = "the tests of compiled languages share it")]
mod support;
