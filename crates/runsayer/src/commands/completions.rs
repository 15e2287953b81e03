//! `runsayer completions`.

use anyhow::Result;
use clap::CommandFactory;
use clap_complete::Shell;
use serde_json::json;

use crate::{Cli, Context, Status};

/// Print a script with which your shell completes runsayer's commands and options
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  runsayer completions bash > ~/.local/share/bash-completion/completions/runsayer
  runsayer completions zsh > ~/.zfunc/_runsayer
  runsayer completions fish > ~/.config/fish/completions/runsayer.fish

Make the folder first. For zsh, it must be in $fpath.")]
pub struct Completions {
    shell: Shell,
}

impl Completions {
    pub fn run(self, context: &Context) -> Result<Status> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Cli::command(), "runsayer", &mut script);
        let script = String::from_utf8(script)?;
        context.print(|| script.clone(), || json!({"script": script}))
    }
}
