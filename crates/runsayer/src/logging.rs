//! The log on stderr that `-v` and `RUNSAYER_LOG` turn on.

use std::fmt::Debug;
use std::{env, io};

use anyhow::{Result, anyhow};
use runsayer_report::escape;
use tracing::Level;
use tracing::field::Field;
use tracing_subscriber::field::MakeExt;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::fmt::format::{Writer, debug_fn};
use tracing_subscriber::fmt::{layer, time};
use tracing_subscriber::prelude::*;

const VARIABLE: &str = "RUNSAYER_LOG";

/// `verbosity` is how often `-v` was given. It overrides the variable.
pub fn start(verbosity: u8) -> Result<()> {
    let filter = match (verbosity, env::var(VARIABLE).unwrap_or_default().as_str()) {
        (0, "") => return Ok(()),
        (0, directives) => directives.parse().map_err(|cause| {
            anyhow!("{VARIABLE} is {directives:?}: {cause}; set it to debug, trace, or nothing")
        })?,
        (1, _) => Targets::new().with_target("runsayer", Level::DEBUG),
        _ => Targets::new().with_target("runsayer", Level::TRACE),
    };
    let fields = debug_fn(write_field).delimited(" ");
    let lines = layer().with_writer(io::stderr).with_timer(time::uptime()).fmt_fields(fields);
    tracing_subscriber::registry().with(lines).with(filter).init();
    Ok(())
}

/// A field may hold a name that a user's program chose.
fn write_field(writer: &mut Writer, field: &Field, value: &dyn Debug) -> std::fmt::Result {
    let text = format!("{value:?}");
    match field.name() {
        "message" => write!(writer, "{}", escape::line(&text)),
        name => write!(writer, "{name}={}", escape::line(&text)),
    }
}
