//! Each script in `unnoticed` prints something that a careless tracer would change.

use crate::support::on_every_python;

#[test]
fn stdout_stderr_and_exit_are_those_of_an_unrecorded_run() {
    let mut differences = Vec::new();
    on_every_python("unnoticed", |project| {
        for script in project.scripts() {
            let command = format!("python {script}");
            let recording = project.record(&command).clean();
            // A script that broke down early would be the same without showing anything.
            assert!(
                recording.stdout("main").contains("done\n"),
                "{:?}",
                recording.run("main").stderr.text()
            );
            differences.extend(project.difference_from_unrecorded(&command, recording.run("main")));
        }
    });
    assert!(differences.is_empty(), "{}", differences.concat());
}

#[test]
fn the_interpreters_own_modes_work_as_ever() {
    on_every_python("unnoticed", |project| {
        for flags in ["-OO", "-X dev -W error", "-u -B -s"] {
            let command = format!("python {flags} introspection.py");
            project.assert_unnoticed(&command, project.record(&command).clean().run("main"));
        }
    });
}
