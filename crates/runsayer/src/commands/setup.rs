//! `runsayer doctor`, `completions` and `man`.

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap_complete::Shell;
use runsayer_api as api;
use runsayer_files::{FileKind, OutputFile};
use runsayer_report::{escape, setup as report};
use runsayer_workflow::doctor::toolchains;

use crate::context::{CommandContext, CommandStatus};

/// Say which toolchains were found, and what is missing
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  runsayer doctor

It exits 0 whatever is missing, since each language needs only its own.")]
pub struct DoctorCommand {}

impl DoctorCommand {
    pub fn run(self, context: &CommandContext) -> Result<CommandStatus> {
        let findings = toolchains();
        context.print(|| report::doctor_text(&findings), || report::doctor_json(&findings))
    }
}

/// Print a shell completion script for runsayer's commands and options
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  runsayer completions bash > ~/.local/share/bash-completion/completions/runsayer
  runsayer completions zsh > ~/.zfunc/_runsayer
  runsayer completions fish > ~/.config/fish/completions/runsayer.fish

Make the folder first. For zsh, it must be in $fpath.")]
pub struct CompletionsCommand {
    shell: Shell,
}

impl CompletionsCommand {
    pub fn run(self, mut cli: clap::Command, context: &CommandContext) -> Result<CommandStatus> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut cli, "runsayer", &mut script);
        let script = String::from_utf8(script)?;
        context.print(|| script.clone(), || api::CompletionsDocument { script: script.clone() })
    }
}

/// Print the man page, or write one for every command
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  runsayer man | man -l -
  runsayer man --out ~/.local/share/man/man1 && man runsayer-record")]
pub struct ManCommand {
    /// The folder for the pages
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

impl ManCommand {
    pub fn run(self, cli: clap::Command, context: &CommandContext) -> Result<CommandStatus> {
        let Some(folder) = self.out else {
            let mut page = Vec::new();
            clap_mangen::Man::new(cli).render(&mut page)?;
            let page = String::from_utf8(page)?;
            let json = || api::ManDocument { page: Some(page.clone()), out: None };
            return context.print(|| page.clone(), json);
        };
        let mut command = cli.disable_help_subcommand(true);
        command.build();
        let mut pages = Vec::new();
        add_pages(command, &folder, &mut pages)?;
        pages.iter().try_for_each(|(file, text)| file.write(text))?;
        let json = || api::ManDocument { page: None, out: Some(folder.display().to_string()) };
        context.print(|| format!("Wrote the pages to {}.\n", escape::path(&folder)), json)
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
    let file = OutputFile::new(&folder.join(man.get_filename()), FileKind::ManPage)?;
    pages.push((file, String::from_utf8(page)?));
    Ok(())
}
