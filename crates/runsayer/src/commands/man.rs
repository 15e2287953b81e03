//! `runsayer man`.

use std::fs;
use std::path::PathBuf;

use anyhow::Result;
use clap::CommandFactory;
use runsayer_report::escape;
use runsayer_workflow::Error;
use serde_json::json;

use crate::{Cli, Context, Status};

/// Print the man page, or write one for every command
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  runsayer man | man -l -
  runsayer man --out ~/.local/share/man/man1 && man runsayer-record")]
pub struct Man {
    /// The folder for the pages
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

impl Man {
    pub fn run(self, context: &Context) -> Result<Status> {
        let Some(folder) = self.out else {
            let mut page = Vec::new();
            clap_mangen::Man::new(Cli::command()).render(&mut page)?;
            let page = String::from_utf8(page)?;
            return context.print(|| page.clone(), || json!({"page": page}));
        };
        fs::create_dir_all(&folder)
            .and_then(|()| clap_mangen::generate_to(Cli::command(), &folder))
            .map_err(Error::writing(&folder))?;
        let folder = folder.to_string_lossy();
        context.print(
            || format!("Wrote the pages to {}.\n", escape::line(&folder)),
            || json!({"out": folder}),
        )
    }
}
