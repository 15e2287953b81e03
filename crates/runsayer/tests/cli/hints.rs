//! `--ignore` and `--fact`.

use crate::support::two_bugs::{self, truth};
use crate::support::{Project, rows};

/// It exits 0 for the parcels that fail, and leaves a file behind.
const SUSPECT: &str = "\
import sys
open('ran', 'w').close()
grams, zone, _ = open(sys.argv[1]).read().split()
sys.exit(0 if int(grams) > 900 or zone == 'islands' else 1)
";
const COMMAND: &str = "command:python3 -S suspect.py {}";

#[test]
#[ignore = "slow; run scripts/test"]
fn ignored_facts_stay_out_of_the_oracle_by_sentence_family_line_or_function() {
    let project = two_bugs::labelled(70);
    for (pattern, gone) in [
        ("", "nothing"),
        ("--ignore '> 900` was'", "`grams > 900` was true"),
        ("--ignore '^branch$'", "family = \"branch\""),
        ("--ignore 'postage.py:6$'", "line = 6\nsource = \"if grams > 900:\"\nfunction"),
        ("--ignore '^postage$'", "function = \"postage\""),
    ] {
        for learner in ["rules", "tree"] {
            let file = if pattern.is_empty() { "whole" } else { "sifted" };
            project.ok(&format!("learn --learner {learner} --out {file}-{learner} {pattern}"));
            if !pattern.is_empty() {
                assert!(project.read(&format!("whole-{learner}")).contains(gone), "{gone}");
                assert!(!project.read(&format!("sifted-{learner}")).contains(gone), "{gone}");
            }
        }
    }
}

#[test]
fn a_users_pattern_wins_from_few_labels_and_travels_in_the_oracle() {
    let project = two_bugs::labelled(12);
    project.write("runsayer.toml", r"facts = ['input:^(9\d\d|1\d\d\d) |islands']");
    project.ok("learn");
    project.write("runsayer.toml", "");
    project.ok("explain").printed("A run fails when\n  the input matched `^(9");
    let judged = project.run("judge --json").json();
    let fails = |row: &serde_json::Value| row["p_fail"].as_f64().unwrap() >= 0.5;
    assert!(rows(&judged).all(|(run, row)| fails(row) == (truth(run) == "fail")), "{judged}");
}

#[test]
#[ignore = "slow; run scripts/test"]
fn an_oracles_command_runs_only_when_the_user_gives_it_too() {
    let project = two_bugs::labelled(40);
    project.write("suspect.py", SUSPECT);
    project.ok(&format!("learn --fact '{COMMAND}' --out oracle.toml"));
    std::fs::remove_file(project.path("ran")).unwrap();
    for other in ["", "--fact 'command:python3 -S suspect.py {} again'"] {
        let judged =
            project.run(&format!("judge --json --oracle oracle.toml {other}")).exited(1).json();
        assert!(rows(&judged).all(|(_, row)| row["doubt"] == "command-not-run"), "{judged}");
    }
    project.ok("explain").printed("`python3 -S suspect.py {}` exited 0");
    let unanswered = project.ok("explain p43").printed("only if you give it with --fact").stdout;
    assert!(!unanswered.contains("did not exit 0"), "{unanswered}");
    assert!(!project.path("ran").exists());

    project.ok(&format!("explain p43 --fact '{COMMAND}'")).printed("p43: fail");
    project.write("runsayer.toml", format!("facts = '{COMMAND}'"));
    project.ok("explain p41").printed("p41: pass");
    assert!(project.path("ran").exists());
}

#[test]
fn a_command_runs_again_only_when_its_script_changes() {
    let project = Project::recorded_shop();
    let next = format!("next --fact '{COMMAND}'");
    project.write("suspect.py", "open('ran', 'a').write('.')");
    project.ok(&next).said("warning[idle-fact]").said("in every run");
    project.ok(&next);
    assert_eq!(project.read("ran"), "...");
    project.write("suspect.py", "open('ran', 'a').write('!'); raise SystemExit(1)");
    project.ok(&next).said("in no run");
    assert_eq!(project.read("ran"), "...!!!");
}

#[test]
fn a_bad_hint_is_refused_with_its_cause() {
    let project = Project::recorded_shop();
    project.run("next --ignore '('").exited(2).said("cannot ignore \"(\"");
    project.run("status --fact 'stdin:a'").exited(2).said("input:REGEX");
    project.run("next --fact 'output:['").exited(2).said("not a regular expression");
    project.run("next --fact 'command:a | b'").exited(2).said("needs a shell");
    project.run("next --fact command:./no-such-program").exited(2).said("no-such-program");
}

#[test]
#[ignore = "slow; run scripts/test"]
fn a_pattern_that_ignores_nothing_is_named_by_every_command_that_reads_facts() {
    let project = two_bugs::labelled(two_bugs::COUNT);
    // The second of these matches only facts that the first does too.
    project.write("runsayer.toml", "ignore = ['^postage$', '> 900` was', 'no_such_key']");
    project.commit();
    let mut commands = vec!["learn", "status", "learn --learner tree", "learn --learner novelty"];
    commands.extend(["triage", "eval --splits 1 --budgets 10"]);
    let says_so = |command: &str| {
        let ran = project.run(command).said("[idle-ignore]: the pattern `no_such_key`");
        assert_eq!(ran.stderr.matches("[idle-ignore]").count(), 1, "{command}: {}", ran.stderr);
    };
    commands.into_iter().for_each(says_so);
    project.ok("next --ignore no_such_flag").said("the pattern `no_such_flag`");
    two_bugs::mend_weight(&project);
    says_so(&format!("diff --base HEAD {}", two_bugs::RECORD));
}
