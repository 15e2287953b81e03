//! `--include`, `--exclude`, `--ignore-assertions` and `--imports` on the JVM.

use runsayer_trace::SiteKind;

use crate::support::{Project, Recording, default_jdk};

const COMMAND: &str = "java -ea -cp classes Checked";

fn names(recording: &Recording) -> Vec<String> {
    recording.calls("main").iter().map(|call| call.split('(').next().unwrap().to_owned()).collect()
}

#[test]
#[ignore = "needs a JDK; run scripts/test"]
fn patterns_choose_classes_and_methods_whether_or_not_the_class_is_cached() {
    let mut project = Project::compiled("filtered", default_jdk());
    project.setup.capture.include = vec!["Checked$Price".into(), "half".into()];
    project.setup.capture.exclude = vec!["Price.<init>".into(), "nothing*".into()];
    for _ in 0..2 {
        let recording = project.record(COMMAND);
        assert_eq!(names(&recording), ["Checked$Price.doubled", "Checked.half", "Checked.half"]);
        assert!(recording.warning().starts_with("pattern-unmatched: --exclude \"nothing*\""));
    }
}

#[test]
#[ignore = "needs a JDK; run scripts/test"]
fn ignored_assertions_leave_neither_their_conditions_nor_their_errors() {
    let mut project = Project::compiled("filtered", default_jdk());
    let telling = |recording: &Recording| {
        let sites = recording
            .run("main")
            .trace
            .summaries
            .iter()
            .map(|summary| recording.units.site(summary.site));
        let sites = sites.filter(|site| matches!(site.kind, SiteKind::Branch | SiteKind::Raise));
        sites.map(|site| site.text.clone()).collect::<Vec<_>>()
    };
    let all = project.record(COMMAND).clean();
    assert_eq!(
        telling(&all),
        ["number > 0", "number % 2 != 0", "half", "number != 4", "assertFour"]
    );
    project.setup.capture.ignore_assertions = true;
    let recording = project.record(COMMAND).clean();
    assert_eq!(telling(&recording), ["number > 0"]);
    assert!(!names(&recording).contains(&"Checked.assertFour".into()));
    project.assert_as_unrecorded(COMMAND, recording.run("main"));
}

#[test]
#[ignore = "needs a JDK; run scripts/test"]
fn static_initialisers_are_recorded_only_with_imports() {
    let mut project = Project::compiled("filtered", default_jdk());
    assert!(!names(&project.record(COMMAND).clean()).contains(&"Checked.start".into()));
    project.setup.capture.imports = true;
    assert_eq!(names(&project.record(COMMAND).clean())[..2], ["Checked.start", "Checked.<clinit>"]);
}
