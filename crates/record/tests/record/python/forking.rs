//! Importing once and forking for each input gives the runs that fresh starts would.

use runsayer_record::Case;
use runsayer_test_support::Python;
use runsayer_trace::StartMode;

use crate::support::{Project, Recording, case, on_oldest_and_newest_python};

/// More than the recorder runs a second time.
const WORDS: [&str; 6] = ["a", "bb", "ccc", "dddd", "eeeee", "ffffff"];

/// Records `COMMAND WORD` for each word, and holds every run to an unrecorded one.
#[track_caller]
fn record_and_compare(project: &Project<Python>, command: &str, words: &[&str]) -> Recording {
    let row = |word: &&str| Case { fields: vec![("word".into(), word.to_string())], ..case(word) };
    let recording =
        project.record_cases(&format!("{command} {{word}}"), words.iter().map(row).collect());
    let differences = words.iter().filter_map(|word| {
        project.difference_from_unrecorded(&format!("{command} {word}"), recording.run(word))
    });
    let differences: String = differences.collect();
    assert!(differences.is_empty(), "{differences}");
    recording
}

/// The first inputs run afresh. Their forked repeats are confined, and so leave no mark.
const FRESH: usize = 3;

/// How many inputs ran in a copy of the process that did the imports.
fn forked_runs(project: &Project<Python>) -> usize {
    std::fs::read(project.path("forked.log")).unwrap_or_default().len()
}

#[test]
#[ignore = "slow; run scripts/test"]
fn forked_and_fresh_runs_are_identical() {
    for command in ["python main.py", "python -m main", "python ."] {
        on_oldest_and_newest_python("import_effects", |mut project| {
            project.write("__main__.py", project.read("main.py"));
            project.setup.jobs = 2;
            let forked = record_and_compare(&project, command, &WORDS).clean();
            assert_eq!(forked_runs(&project), WORDS.len() - FRESH);
            project.setup.start_mode = StartMode::Fresh;
            let fresh = record_and_compare(&project, command, &WORDS).clean();
            assert_eq!(forked_runs(&project), WORDS.len() - FRESH);
            assert_eq!(forked.runs, fresh.runs);
            assert_eq!(forked.calls("ccc"), [r#"work.measure("ccc") = 3"#]);
        });
    }
}

/// Makes `effect` part of what the program imports, and records the program.
#[track_caller]
fn record_with(project: &Project<Python>, effect: &str, command: &str) -> Recording {
    project.write("effect.py", project.read(&format!("effects/{effect}.py")));
    record_and_compare(project, command, &WORDS[..4])
}

#[test]
#[ignore = "slow; run scripts/test"]
fn imports_that_seed_print_or_leave_finalizers_are_forked() {
    for effect in ["seeds_random", "prints", "leaves_finalizers"] {
        for command in ["python main.py", "python -m main"] {
            on_oldest_and_newest_python("import_effects", |project| {
                record_with(&project, effect, command).clean();
                assert_eq!(forked_runs(&project), 4 - FRESH, "{effect}");
            });
        }
    }
}

#[test]
#[ignore = "slow; run scripts/test"]
fn imports_that_copies_could_not_share_stop_the_forking_and_are_named() {
    for (effect, reason) in [
        ("reads_argv", "an import reads sys.argv"),
        ("opens_file", "an import leaves a file open"),
        ("starts_process", "an import starts a process"),
        ("ignores_children", "an import handles SIGCHLD"),
        ("starts_pool", "an import starts a thread"),
    ] {
        // A package is imported before Python even looks for its main module.
        for command in ["python main.py", "python -m package"] {
            on_oldest_and_newest_python("import_effects", |project| {
                let warning = record_with(&project, effect, command).warning();
                assert!(
                    warning.starts_with("not-forking") && warning.ends_with(reason),
                    "{warning}"
                );
                assert_eq!(forked_runs(&project), 0);
            });
        }
    }
}

#[test]
fn an_import_that_reads_stdin_gets_each_input() {
    on_oldest_and_newest_python("import_effects", |project| {
        project.write("effect.py", project.read("effects/reads_stdin.py"));
        let recording = project.record_inputs("python main.py x", &WORDS[..4]);
        assert!(recording.warning().ends_with("an import reads stdin"));
        assert_eq!(recording.stdout("dddd"), "1 dddd\n");
    });
}

#[test]
fn an_import_that_ends_the_program_runs_once() {
    for command in ["python main.py", "python -m main"] {
        on_oldest_and_newest_python("import_effects", |project| {
            record_with(&project, "fails", command).clean();
        });
    }
}

#[test]
fn a_difference_that_nothing_foretold_stops_the_forking() {
    on_oldest_and_newest_python("import_effects", |project| {
        let warning = record_with(&project, "keeps_pid", "python main.py").warning();
        assert!(warning.ends_with("a behaved differently when forked"), "{warning}");
    });
}

#[test]
fn a_wrapper_around_python_runs_for_every_input() {
    on_oldest_and_newest_python("import_effects", |project| {
        let command = r#"sh -c '"$0" main.py "$1"; echo after' python"#;
        assert!(record_and_compare(&project, command, &WORDS[..4]).warning().contains("does more"));
    });
}

#[test]
fn a_forked_run_ends_in_every_way_that_a_fresh_one_does() {
    on_oldest_and_newest_python("ways_to_end", |project| {
        let source = project.read("end.py");
        let endings =
            source.lines().filter_map(|line| line.strip_prefix("def ")?.strip_suffix("():"));
        let endings: Vec<_> = endings.collect();
        assert!(endings.len() > 15);
        record_and_compare(&project, "python end.py", &endings).clean();
    });
}

#[test]
fn an_exit_handler_from_before_the_program_began_runs_in_each_fork() {
    on_oldest_and_newest_python("import_effects", |project| {
        project.write("site/sitecustomize.py", "import atexit; atexit.register(print, 'at exit')");
        let with_site = r#"PYTHONPATH=${PYTHONPATH:+$PYTHONPATH:}site exec "$0" main.py "$1""#;
        record_and_compare(&project, &format!("sh -c '{with_site}' python"), &WORDS[..4]).clean();
        assert_eq!(forked_runs(&project), 4 - FRESH);
    });
}

#[test]
fn a_file_that_a_forked_run_never_closed_is_written() {
    on_oldest_and_newest_python("ways_to_end", |project| {
        let recording = project.record_inputs("python unclosed.py {out}", &WORDS).clean();
        for word in WORDS {
            assert_eq!(recording.run(word).behaviour.file.as_ref().unwrap().text(), word);
        }
    });
}
