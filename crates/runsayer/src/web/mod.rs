//! `review --web`: a server for the page, and the sitting behind it.

mod guard;
mod host;
mod server;

pub use host::host;
pub use server::Server;
