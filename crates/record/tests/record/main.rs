//! Records the programs in `testdata` with real toolchains.
//!
//! One target, since each one is linked separately.

mod jvm;
mod python;
#[allow(unused_imports, reason = "the tests of compiled languages share it")]
mod support;
