//! `review`.

use crate::support::terminal::Terminal;
use crate::support::two_bugs::{self, truth};
use crate::support::{Project, rows};

#[test]
#[ignore = "slow; run scripts/test"]
fn one_key_a_run_leads_from_no_label_to_a_saved_oracle() {
    let project = two_bugs::recorded();
    let mut terminal = Terminal::start(project.command("review --out oracle.toml"));
    assert!(terminal.screen.contains("looking for a first failure"), "{}", terminal.screen);
    assert_eq!(project.json("triage")[0]["run"], terminal.run());
    let (mut answers, mut guesses) = (0, 0);
    while answers < 30 || !terminal.screen.contains("you can stop") {
        let run = terminal.run();
        let (reply, question) = terminal.press(&truth(&run)[..1]).split_once("\nLabels:").unwrap();
        assert!(!question.contains("guess") && !question.contains("p_fail"), "{question}");
        guesses += usize::from(reply.contains("guessed"));
        answers += 1;
        assert!(answers < 60, "{}", terminal.screen);
    }
    assert!(
        guesses > 15 && terminal.screen.contains("Rule so far, failing 2"),
        "{}",
        terminal.screen
    );
    assert_eq!(project.json("status")["labels"], answers);
    assert!(terminal.press("q").contains("Saved the oracle."), "{}", terminal.screen);
    assert_eq!(terminal.close(), Some(0));
    for oracle in ["", "--oracle oracle.toml"] {
        let judged = project.run(&format!("judge --json {oracle}")).exited(1).json();
        assert!(rows(&judged).all(|(run, row)| row["verdict"] == truth(run)), "{judged}");
    }
}

#[test]
fn undo_withdraws_answers_one_by_one_and_asks_again() {
    let project = Project::recorded_shop();
    let mut terminal = Terminal::start(project.command("review"));
    assert!(terminal.press("u").contains("nothing to undo"));
    let first = terminal.run();
    // An arrow, F1, Ctrl-End and a stray letter are no answers.
    assert!(terminal.press("\x1b[D\x1bOP\x1b[1;5FxS").contains("skip\n"), "{}", terminal.screen);
    let second = terminal.run();
    // A whole word is one answer.
    terminal.press("pass\n");
    assert!(terminal.press("f").contains("No run is left"));
    terminal.press("u");
    terminal.press("u");
    assert_eq!(terminal.run(), second);
    terminal.press("u");
    assert_eq!(terminal.run(), first);
    assert!(terminal.press("q").contains("Saved 0 answers"));
    assert_eq!(project.labels(), "10=null 12=null 3=null");
    assert_eq!(rows(&project.json("next --count 9")).count(), 3);
}

#[test]
fn keys_that_are_typed_ahead_or_held_or_part_of_a_search_answer_nothing() {
    let project = Project::recorded_shop();
    let mut terminal = Terminal::start(project.command("review"));
    assert!(terminal.press("/off\nu").contains("nothing to undo"), "{}", terminal.screen);
    terminal.press("pfsp");
    assert_eq!(project.json("status")["labels"], 1);
    terminal.press("u");
    // The repeats start only when the next question is there.
    terminal.press("p");
    terminal.hold("p", 20);
    assert!(terminal.press("\x04").contains("Saved 1 answer"), "{}", terminal.screen);
    assert_eq!(project.json("status")["labels"], 1);
}

#[test]
fn undo_and_skip_leave_the_labels_that_others_gave() {
    let project = Project::recorded_shop();
    let mut terminal = Terminal::start(project.command("review"));
    let later = terminal.run();
    terminal.press("p");
    project.ok(&format!("label {later} fail --by Grace"));
    assert!(terminal.press("u").contains("someone else"), "{}", terminal.screen);

    let meanwhile = terminal.run();
    project.ok(&format!("label {meanwhile} fail --by Grace"));
    terminal.press("p");
    terminal.press("u");

    let skipped = terminal.run();
    project.ok(&format!("label {skipped} fail --by Grace"));
    assert!(terminal.press("s").contains("not skipped"), "{}", terminal.screen);
    assert_eq!(project.labels(), "10=fail 12=fail 3=fail");
}

#[test]
fn an_answer_is_for_what_was_shown_and_a_run_that_changed_is_asked_about_again() {
    let project = Project::empty();
    project.write("cases/a", "a");
    project.ok("record --black-box --inputs cases -- echo before");
    let mut command = project.command("review");
    command.env("PAGER", "cat > paged");
    let mut terminal = Terminal::start(command);
    project.ok("record --black-box --inputs cases -- echo after");
    terminal.press("d");
    assert!(project.read("paged").contains("before") && !project.read("paged").contains("after"));
    assert!(terminal.press("p").contains("recorded anew"), "{}", terminal.screen);
    assert!(terminal.screen.contains("after"), "{}", terminal.screen);
    assert_eq!(project.json("status")["labels"], 0);
}

/// Gives what it says in the end.
fn review_and_quit(project: &Project, options: &str) -> String {
    let mut terminal = Terminal::start(project.command(&format!("review {options}")));
    let said = terminal.press("q").to_owned();
    assert_eq!(terminal.close(), Some(0));
    said
}

#[test]
fn quitting_without_an_answer_brings_the_oracle_up_to_date() {
    let project = Project::labelled_shop();
    project.ok("learn");
    project.ok("label 12 pass");
    assert!(review_and_quit(&project, "").contains("Saved the oracle"));
    let saved = project.json("explain");
    project.ok("learn");
    assert_eq!(saved, project.json("explain"));
}

#[test]
#[ignore = "slow; run scripts/test"]
fn review_and_refine_keep_an_oracle_of_another_learner_or_with_other_hints() {
    let project = Project::labelled_shop();
    for options in ["--learner tree", "--ignore price", "--fact input:10"] {
        project.ok(&format!("learn {options}"));
        let before = project.json("explain");
        let said = review_and_quit(&project, "--out rules.toml");
        assert!(said.contains(options) && said.contains("runsayer learn"), "{said}");
        assert!(!said.contains("Saved the oracle"), "{said}");
        assert!(project.read("rules.toml").contains("[model.rules"));
        project.ok("refine --check true --budget 1 --time 5 --out rules.toml").said(options);
        assert_eq!(project.json("explain"), before);
    }
    assert!(review_and_quit(&project, "--fact input:10").contains("Saved the oracle"));
}

#[test]
fn an_answer_to_a_diff_does_not_go_to_a_diff_that_was_made_meanwhile() {
    let project = Project::empty();
    project.write("cases/a", "a");
    let diff =
        |new| format!("diff --base-command 'echo old' --black-box --inputs cases -- echo {new}");
    let mut terminal = Terminal::start(project.command(&diff("seen")));
    project.run(&diff("unseen")).exited(1);
    assert!(terminal.press("a").contains("another diff"), "{}", terminal.screen);
    assert_eq!(terminal.close(), Some(2));
    project.run(&diff("unseen")).exited(1);
}

#[test]
fn answers_and_their_oracle_outlive_a_terminal_that_closes() {
    let project = Project::recorded_shop();
    let mut terminal = Terminal::start(project.command("review --by Ada"));
    for _ in 0..3 {
        terminal.press(if terminal.run() == "10" { "f" } else { "p" });
    }
    terminal.close();
    assert_eq!(project.labels(), "10=fail 12=pass 3=pass");
    project.ok("show 10").printed("fail (Ada)");
    project.ok("explain");
}

#[test]
fn wild_output_is_shortened_and_spelled_out_and_the_pager_gets_the_rest() {
    let project = Project::empty();
    project.write("cases/a", b"\x1b]0;title\x07\xff\n");
    project.ok("record --black-box --inputs cases -- sh -c 'cat; seq 1000'");
    let mut command = project.command("review");
    command.env("PAGER", "cat > paged");
    let mut terminal = Terminal::start(command);
    assert!(terminal.screen.contains(r"\x1b]0;title\x07\xff"), "{}", terminal.screen);
    assert!(
        !terminal.screen.contains('\x07') && !terminal.screen.contains("500"),
        "{}",
        terminal.screen
    );
    terminal.press("d");
    assert!(project.read("paged").contains("  500\n") && !project.read("paged").contains('\x1b'));
    assert_eq!(project.labels(), "a=null");
}

#[test]
fn without_a_terminal_it_prints_commands_that_do_the_same() {
    let project = Project::recorded_shop();
    project
        .ok("--store .runsayer review")
        .printed("runsayer --store .runsayer label RUN pass|fail");
    assert_eq!(project.json("review")["commands"][0], "runsayer next");
}
