//! What a build server needs: limits, baselines, JUnit XML and Markdown.

use crate::support::Project;
use crate::support::two_bugs::{self, RECORD};

fn learned() -> Project {
    let project = two_bugs::labelled(70);
    project.ok("learn");
    project
}

#[test]
fn a_baseline_lets_known_failures_pass_and_no_others() {
    let project = learned();
    project.write("known.json", project.run("judge --json").exited(1).stdout);
    project.ok("judge --baseline known.json").printed("known to fail");
    project.ok("label --export exported.csv");
    for labels in ["", "exported.csv"] {
        let ran =
            project.run(&format!("judge --baseline {labels}")).exited(1).printed("known to fail");
        assert!(!ran.stdout.contains("p03"), "{}", ran.stdout);
    }
    project.write("cases/new", project.read("cases/p03"));
    project.run(&format!("judge --baseline known.json {RECORD}")).exited(1).printed("fail    new");
    let error = project.run("judge --json --oracle none.toml").stdout;
    for (text, cause) in [("{}", "judge --json"), ("", "is empty"), (&error, "holds an error")] {
        project.write("known.json", text);
        project.run("judge --baseline known.json").exited(2).said(cause);
    }
}

#[test]
#[ignore = "slow; run scripts/test"]
fn a_stale_oracle_fails_the_build_until_it_is_renewed() {
    let project = learned();
    two_bugs::mend_both(&project);
    let judge =
        format!("judge --max-unsure 40% --junit out/judge.xml --markdown judge.md {RECORD}");
    project
        .run(&judge)
        .exited(1)
        .printed("Found 25 runs like the failing runs, in code that has changed");
    assert!(project.read("out/judge.xml").contains("failures=\"25\""));
    assert!(project.read("judge.md").contains("leaves 25 runs without a verdict"));
    project.ok("label --reference 'python3 trusted.py {}'");
    project.ok(&judge);
    assert!(project.read("judge.md").contains("**Passed.**"));
    project.run("judge --max-unsure 150%").exited(2);
}

#[test]
#[ignore = "slow; run scripts/test"]
fn junit_files_read_back_as_labels_and_a_programs_text_stays_text() {
    let project = learned();
    project.commit();
    let summaries = "--junit out.xml --markdown out.md";
    project.run(&format!("judge {summaries}")).exited(1);
    assert!(project.read("out.md").contains("| `p03` | fail |"), "{}", project.read("out.md"));
    let failing = project.read("out.xml").matches("<failure").count();
    project.ok(&format!("--store other record {RECORD}"));
    assert_eq!(project.json("--store other label --from out.xml")["fail"], failing);

    project.edit("postage.py", "+= 0", "= '</failure>|<b>`\\x1b'");
    for command in
        [format!("diff --base HEAD {summaries} {RECORD}"), format!("check-fix {summaries}")]
    {
        project.run(&command).exited(1);
        let (xml, markdown) = (project.read("out.xml"), project.read("out.md"));
        let outside_diffs = String::from_iter(markdown.split("\n```").step_by(2));
        assert!(
            markdown.starts_with("### runsayer") && !outside_diffs.contains("|<b>"),
            "{markdown}"
        );
        assert!(!xml.contains(['\x1b']) && !xml.contains("<b>"), "{xml}");
        assert_eq!(project.json("--store other label --from out.xml")["labelled"], 100);
    }
    project.run("judge --junit cases").exited(2).said("cannot write cases");
}
