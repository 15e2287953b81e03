//! The list of commands in `runsayer --help`, by what they are for.

use clap::Command;

const GROUPS: [(&str, &[&str]); 6] = [
    ("Commands", &["record", "triage", "review", "explain", "judge", "check-fix"]),
    ("Looking at runs", &["runs", "show", "report", "export"]),
    ("Labelling and learning", &["next", "label", "status", "learn", "refine", "mutate", "eval"]),
    ("Without labels", &["diff", "approve", "relations"]),
    ("Other sources of runs, and the store", &["build", "cc", "c++", "import", "merge", "gc"]),
    ("Setting up", &["demo", "doctor", "completions", "man"]),
];

/// clap has one heading for all commands.
pub fn grouped(command: Command) -> Command {
    let styles = command.get_styles();
    let (header, literal) = (styles.get_header(), styles.get_literal());
    let mut list = String::new();
    for (heading, names) in GROUPS {
        list += &format!("{header}{heading}:{header:#}\n");
        for name in names {
            let about = command.find_subcommand(name).and_then(Command::get_about);
            list +=
                &format!("  {literal}{name:11}{literal:#}  {}\n", about.expect("it is a command"));
        }
        list += "\n";
    }
    let options = format!("{header}Options:{header:#}\n{{options}}");
    command.help_template(format!(
        "{{about}}\n\n{{usage-heading}} {{usage}}\n\n{list}{options}{{after-help}}"
    ))
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    use super::*;

    #[test]
    fn every_command_is_in_one_group() {
        let command = crate::Cli::command();
        let shown = command.get_subcommands().filter(|it| !it.is_hide_set());
        let mut shown: Vec<_> = shown.map(Command::get_name).collect();
        let mut listed = GROUPS.map(|it| it.1).concat();
        shown.sort_unstable();
        listed.sort_unstable();
        assert_eq!(shown, listed);
    }
}
