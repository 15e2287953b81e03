//! HTTP requests as runs: those that a probe sees, and those that are replayed against a server.
//!
//! A probe sends a request as a call, and leaves all the work on it to this module.
//!
//! | Stream | Fields |
//! |---|---|
//! | Input | `method`, `path`, `query`, all `headers`, `body`, and a `number` that keeps equal requests apart |
//! | Result | `status`, `headers`, `body`, the application's own `secrets`; before them `raised` and `message`, after an exception |
//!
//! Headers are an object or a list of pairs. A body may be the typed `bytes`, whatever it holds.

mod body;
mod carrying;
mod client;
mod message;
mod ports;
mod replay;
mod runs;
mod server;
mod unattended;

pub use body::Body;
pub use message::{Exchange, Headers, Request, Response};
pub use replay::replay;
pub use runs::run_of_exchange;
pub(crate) use runs::{RequestNames, mask_and_name, tidy};
pub use unattended::record_unattended;
