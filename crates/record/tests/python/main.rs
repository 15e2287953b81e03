//! Records the programs in `testdata/python` on every interpreter in `RUNSAYER_TEST_PYTHONS`.
//!
//! One target, since each one is linked separately.

mod call;
mod expected_events;
mod filters;
mod forking;
mod frameworks;
mod inputs;
mod limits;
mod processes;
mod starting;
mod support;
mod unnoticed;
