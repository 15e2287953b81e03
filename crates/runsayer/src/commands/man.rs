//! `runsayer man`.

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::CommandFactory;
use runsayer_files::{FileKind, OutputFile};
use runsayer_report::escape;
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
        let mut command = Cli::command().disable_help_subcommand(true);
        command.build();
        let mut pages = Vec::new();
        add_pages(command, &folder, &mut pages)?;
        pages.iter().try_for_each(|(file, text)| file.write(text))?;
        let folder = folder.to_string_lossy();
        context.print(
            || format!("Wrote the pages to {}.\n", escape::line(&folder)),
            || json!({"out": folder}),
        )
    }
}

fn add_pages(
    command: clap::Command,
    folder: &Path,
    pages: &mut Vec<(OutputFile, String)>,
) -> Result<()> {
    for inner in command.get_subcommands().filter(|inner| !inner.is_hide_set()) {
        add_pages(inner.clone(), folder, pages)?;
    }
    let (man, mut page) = (clap_mangen::Man::new(command), Vec::new());
    man.render(&mut page)?;
    pages.push((
        OutputFile::new(&folder.join(man.get_filename()), FileKind::ManPage)?,
        String::from_utf8(page)?,
    ));
    Ok(())
}
