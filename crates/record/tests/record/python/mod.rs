//! Records the programs in `testdata/python` on every interpreter in `RUNSAYER_TEST_PYTHONS`.

mod call;
mod expected_events;
mod filters;
mod forking;
mod frameworks;
mod inputs;
mod limits;
mod loaders;
mod processes;
mod shared_fixtures;
mod starting;
mod task_runners;
mod test_runners;
mod unnoticed;
