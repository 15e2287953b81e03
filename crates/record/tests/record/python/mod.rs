//! Records the programs in `testdata/python` on every interpreter in `RUNSAYER_TEST_PYTHONS`.

mod call;
mod expected_events;
mod filters;
mod forking;
mod frameworks;
mod inputs;
mod limits;
mod processes;
mod starting;
mod unnoticed;
