//! `runsayer.toml`.

use crate::support::{Project, Ran};

fn project() -> Project {
    let project = Project::python("wrong_discount");
    project.write("cases/a", "3");
    project.write("deep/others/b", "4");
    let settings = "command = 'python3 price.py {}'\nsources = ['shop.py']\ninputs = 'cases'\n";
    project.write("runsayer.toml", settings);
    project
}

#[test]
fn a_bare_record_works_from_any_folder_below_the_file_and_flags_start_where_they_are_typed() {
    let project = project();
    for arguments in ["record", "record --inputs others"] {
        Ran::of(project.command(arguments).current_dir(project.path("deep"))).exited(0);
    }
    assert_eq!(project.labels(), "a=null b=null");
    let run = project.json("show b");
    assert_eq!(run["stdout"], "8\n");
    assert_eq!(run["lines"].as_object().unwrap().keys().collect::<Vec<_>>(), ["shop.py"]);
}

#[test]
fn a_command_on_the_line_replaces_the_files_and_can_drop_its_inputs() {
    let project = project();
    project.ok("record --no-inputs -- python3 price.py deep/others/b");
    assert_eq!(project.labels(), "main=null");
}

#[test]
fn a_mistyped_key_stops_the_recording() {
    let project = project();
    project.edit("runsayer.toml", "inputs", "imputs");
    project.run("record").exited(2).said("line 3: unknown key `imputs`; did you mean `inputs`?");
}
