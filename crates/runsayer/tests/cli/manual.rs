//! The manual and the help keep up with the code.

use std::collections::BTreeSet;
use std::fs;

use runsayer_test_support::{files_below, repository};

use crate::support::Project;

/// The string literals of every `Warning::slug` in the workspace.
fn slugs() -> BTreeSet<String> {
    let mut slugs = BTreeSet::new();
    for path in files_below(&repository().join("crates")) {
        if path.extension().is_some_and(|extension| extension == "rs")
            && !path.ends_with("manual.rs")
        {
            let source = fs::read_to_string(path).unwrap();
            let is_warning = |block: &&str| block.lines().next().unwrap().ends_with("Warning {");
            for methods in source.split("\nimpl ").skip(1).filter(is_warning) {
                let Some((_, function)) = methods.split_once("fn slug(") else { continue };
                let body = function.split("\n    }").next().unwrap();
                slugs.extend(body.split('"').skip(1).step_by(2).map(String::from));
            }
        }
    }
    slugs
}

#[test]
fn the_manual_has_a_paragraph_for_each_warning_and_no_other() {
    let manual = fs::read_to_string(repository().join("docs/messages.md")).unwrap();
    let mut explained = BTreeSet::new();
    for section in manual.split("\n### ").skip(1) {
        let (slug, paragraph) = section.split_once('\n').unwrap();
        assert!(paragraph.split_whitespace().count() > 10, "{slug} is not explained");
        explained.insert(slug.to_owned());
    }
    assert!(explained.contains("behaviour-varies"));
    assert_eq!(slugs(), explained);
}

#[test]
fn every_command_has_help_with_an_example() {
    let project = Project::empty();
    let help = project.ok("--help").stdout;
    let listed =
        help.split("Options:").next().unwrap().lines().filter(|line| line.starts_with("  "));
    let commands: Vec<_> = listed.filter_map(|line| line.split_whitespace().next()).collect();
    assert!(commands[0] == "record" && commands.contains(&"man"), "{help}");
    for command in commands {
        project.ok(&format!("{command} --help")).printed("Example");
    }
}
