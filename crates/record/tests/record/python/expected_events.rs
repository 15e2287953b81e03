//! Each script in `expected_events` states, line by line, what its trace must hold.

use runsayer_test_support::default_python;

use crate::support::claims::broken_claims;
use crate::support::{Project, on_every_python};

#[test]
#[ignore = "needs Python packages; run scripts/test"]
fn traces_hold_what_is_claimed_beside_each_line() {
    let mut faults = Vec::new();
    on_every_python("expected_events", |project| {
        for script in project.scripts() {
            let command = format!("python {script}");
            let mut recording = project.record(&command);
            // The script about NumPy's values does little but call NumPy.
            recording.warnings.retain(|warning| warning.slug() != "thin-harness");
            let recording = recording.clean();
            let run = recording.run("main");
            assert_eq!(run.stderr.text(), "", "{script}");
            let broken = broken_claims(&script, &run.trace, &recording.units);
            let python = project.tool.path.display();
            faults.extend(broken.iter().map(|claim| format!("{python}: {claim}")));
            faults.extend(project.difference_from_unrecorded(&command, run));
        }
    });
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn a_false_claim_and_a_claim_about_nothing_are_both_reported() {
    let project = Project::new("expected_events", default_python());
    project.write("wrong.py", "x = 1  #? global: 2; hits: 1\n#? loop: 1 never, 0 once, 0 more\n");
    let recording = project.record("python wrong.py").clean();
    let broken = broken_claims("wrong.py", &recording.run("main").trace, &recording.units);
    assert_eq!(broken.len(), 2);
    assert_eq!(broken[0], "wrong.py:1: global\n  claimed 2\n  found   1");
}
