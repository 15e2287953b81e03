//! Records the programs in `testdata/python` on the oldest, the newest and the machine's own Python.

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
mod startup;
mod task_runners;
mod test_runners;
mod transparency;
