//! `review`.

use crate::parcels::{self, rows, truth};
use crate::pseudo_terminal::Seat;
use crate::support::Project;

#[test]
fn one_key_a_run_leads_from_no_label_to_a_saved_oracle() {
    let project = parcels::recorded();
    let mut seat = Seat::take(project.command("review --out oracle.toml"));
    assert!(seat.screen.contains("looking for a first failure"), "{}", seat.screen);
    assert_eq!(project.json("triage")[0]["run"], seat.run());
    let (mut answers, mut guesses) = (0, 0);
    while answers < 30 || !seat.screen.contains("you can stop") {
        let run = seat.run();
        let (reply, question) = seat.press(&truth(&run)[..1]).split_once("\nLabels:").unwrap();
        assert!(!question.contains("guess") && !question.contains("p_fail"), "{question}");
        guesses += usize::from(reply.contains("guessed"));
        answers += 1;
        assert!(answers < 60, "{}", seat.screen);
    }
    assert!(guesses > 15 && seat.screen.contains("Rule so far, failing 2"), "{}", seat.screen);
    assert_eq!(project.json("status")["labels"], answers);
    assert!(seat.press("q").contains("Saved the oracle."), "{}", seat.screen);
    assert_eq!(seat.leave(), Some(0));
    for oracle in ["", "--oracle oracle.toml"] {
        let judged = project.run(&format!("judge --json {oracle}")).exited(1).json();
        assert!(rows(&judged).all(|(run, row)| row["verdict"] == truth(run)), "{judged}");
    }
}

#[test]
fn undo_withdraws_answers_one_by_one_and_asks_again() {
    let project = Project::recorded_shop();
    let mut seat = Seat::take(project.command("review"));
    assert!(seat.press("u").contains("nothing to undo"));
    let first = seat.run();
    // An arrow, F1, Ctrl-End and a stray letter are no answers.
    assert!(seat.press("\x1b[D\x1bOP\x1b[1;5FxS").contains("skip\n"), "{}", seat.screen);
    let second = seat.run();
    // A whole word is one answer.
    seat.press("pass\n");
    assert!(seat.press("f").contains("No run is left"));
    seat.press("u");
    seat.press("u");
    assert_eq!(seat.run(), second);
    seat.press("u");
    assert_eq!(seat.run(), first);
    assert!(seat.press("q").contains("Saved 0 answers"));
    assert_eq!(project.labels(), "10=null 12=null 3=null");
    assert_eq!(rows(&project.json("next --count 9")).count(), 3);
}

#[test]
fn answers_and_their_oracle_outlive_a_terminal_that_closes() {
    let project = Project::recorded_shop();
    let mut seat = Seat::take(project.command("review --by Ada"));
    for _ in 0..3 {
        seat.press(if seat.run() == "10" { "f" } else { "p" });
    }
    seat.leave();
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
    let mut seat = Seat::take(command);
    assert!(seat.screen.contains(r"\x1b]0;title\x07\xff"), "{}", seat.screen);
    assert!(!seat.screen.contains('\x07') && !seat.screen.contains("500"), "{}", seat.screen);
    seat.press("d");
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
