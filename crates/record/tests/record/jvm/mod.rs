//! Records the programs in `testdata/jvm` on the oldest, the newest and the machine's own JDK.

mod build_tools;
mod expected_events;
mod filters;
mod inputs;
mod junit;
mod limits;
mod other_agents;
mod processes;
mod sources;
mod testng;
mod transparency;
