//! A store that is full, read-only, busy, damaged or too new.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::process::Stdio;

use crate::support::{Project, RUNSAYER, Ran, two_bugs};

const DATABASE: &str = ".runsayer/store.sqlite";

/// `runsayer ARGUMENTS`, after the words of a shell command that restricts it.
fn restricted(project: &Project, restriction: &str, arguments: &str) -> Ran {
    let mut shell = project.program("sh");
    shell.args(["-c", &format!("{restriction} \"$@\""), "sh", RUNSAYER]);
    Ran::of(shell.args(shell_words::split(arguments).unwrap()))
}

fn tamper(project: &Project, sql: &str) {
    rusqlite::Connection::open(project.path(DATABASE)).unwrap().execute_batch(sql).unwrap();
}

fn learned_shop() -> Project {
    let project = Project::labelled_shop();
    project.ok("learn --out oracle.toml");
    project
}

#[test]
fn a_disk_that_fills_up_keeps_what_it_had_and_the_recording_goes_on_later() {
    let (project, mut random) = (learned_shop(), fastrand::Rng::with_seed(0));
    for number in 0..20 {
        project
            .write(&format!("large/n{number}"), Vec::from_iter((0..50_000).map(|_| random.u8(..))));
    }
    // No file may grow past so many half kilobytes. Mounting a small disk would take root.
    let full = |blocks| format!("trap '' XFSZ; ulimit -f {blocks}; exec");
    let record = "record --black-box --inputs large -- wc -c";
    restricted(&project, &full(1000), record).exited(3).said("disk may be full");
    let kept = project.json("runs").as_array().unwrap().len();
    assert!((4..23).contains(&kept) && project.labels().starts_with("10=fail 12=null 3=pass"));
    project.ok(record);

    let oracle = project.read("oracle.toml");
    assert_ne!(
        restricted(&project, &full(1), "learn --out oracle.toml").said("error: ").code,
        Some(0)
    );
    assert_eq!(project.read("oracle.toml"), oracle);
}

#[test]
fn a_read_only_store_can_be_read_and_merged_but_not_written() {
    let project = learned_shop();
    let set_modes = |file, folder| {
        for (path, mode) in [(DATABASE, file), (".runsayer", folder)] {
            fs::set_permissions(project.path(path), Permissions::from_mode(mode)).unwrap();
        }
    };
    set_modes(0o400, 0o500);
    let bound = match rustix::process::geteuid().is_root() {
        true => "exec setpriv --bounding-set=-dac_override --inh-caps=-dac_override",
        false => "exec",
    };
    let run = |arguments| restricted(&project, bound, arguments);
    run("triage").exited(0);
    run("show 10").exited(0).printed("fail");
    run("--store copy merge .runsayer").exited(0).printed("3 new runs");
    for writing in
        ["label 12 pass", "learn", "gc", "record --force --inputs cases -- python3 price.py {}"]
    {
        run(writing).exited(3).said("it is read-only");
    }
    set_modes(0o600, 0o700);
    assert_eq!(project.labels(), "10=fail 12=null 3=pass");
}

#[test]
#[ignore = "slow; run scripts/test"]
fn two_recorders_and_a_labeller_at_once_all_get_their_work_in() {
    let project = Project::python("two_bugs");
    let unrecorded = two_bugs::unrecorded();
    fs::rename(unrecorded.path("cases"), project.path("cases")).unwrap();
    let record = |shard| {
        let mut command =
            project.command(&format!("record --force --shard {shard}/2 {}", two_bugs::RECORD));
        command.stdout(Stdio::null()).spawn().unwrap()
    };
    for is_labelling in [false, true] {
        let recorders = [1, 2].map(record);
        for name in (0..10).map(two_bugs::name).filter(|_| is_labelling) {
            project.ok(&format!("label {name} pass"));
        }
        recorders.into_iter().for_each(|mut recorder| assert!(recorder.wait().unwrap().success()));
    }
    let labels = project.labels();
    assert_eq!([labels.matches("=pass").count(), labels.matches("=null").count()], [10, 90]);
}

#[test]
#[ignore = "slow; run scripts/test"]
fn a_cut_or_corrupt_run_is_named_harms_no_other_and_can_be_recorded_again() {
    for damage in [
        "substr(trace, 1, 20)",
        "CAST(substr(trace, 1, 30) || x'00ff00' || substr(trace, 34) AS BLOB)",
    ] {
        let project = learned_shop();
        project.ok("--store sound merge .runsayer");
        let record = "record --force --inputs cases -- python3 price.py {}";
        project.ok(record);
        let run = "(SELECT max(id) FROM runs WHERE name = '12')";
        tamper(&project, &format!("UPDATE contents SET trace = {damage} WHERE run = {run}"));
        project.run("show 12").exited(2).said("the run \"12\" is damaged");
        project.ok("show 10");
        project.ok("learn").said("warning[damaged-run]");
        let judged = project.run("judge --json").said("warning[damaged-run]").json();
        assert!(judged[1]["run"] == "12" && judged[1]["verdict"] == "unsure", "{judged}");
        let merged = project.run("--store sound merge .runsayer").exited(1);
        merged.said("warning[damaged-run]").printed("2 new runs").printed("Left out 1 damaged run");
        project.ok("--store sound show 12");
        project.ok(record);
        project.ok("show 12");
    }
}

#[test]
fn a_damaged_or_newer_store_or_oracle_is_refused_and_left_as_it_is() {
    let project = learned_shop();
    project.edit("oracle.toml", "runsayer_oracle = 1", "runsayer_oracle = 99");
    for command in ["judge --oracle", "learn --out", "review --out", "refine --out"] {
        project.run(&format!("{command} oracle.toml")).exited(2).said("update runsayer");
    }
    assert!(project.read("oracle.toml").contains("runsayer_oracle = 99"));
    let sound = fs::read(project.path(DATABASE)).unwrap();
    tamper(&project, "PRAGMA user_version = 99");
    let newer = fs::read(project.path(DATABASE)).unwrap();
    let cut = sound[..sound.len() / 2].to_vec();
    for (content, advice) in
        [(newer, "update runsayer"), (cut, "damaged"), (vec![7; 9000], "damaged")]
    {
        project.write(DATABASE, &content);
        let record = "record --inputs cases -- python3 price.py {}";
        for command in ["runs", "label 12 pass", "gc", "--store other merge .runsayer", record] {
            assert!(matches!(project.run(command).said(advice).code, Some(2 | 3)));
        }
        assert!(fs::read(project.path(DATABASE)).unwrap() == content);
    }
}

#[test]
fn a_store_that_lacks_only_its_last_bytes_is_called_damaged_and_not_full() {
    let project = learned_shop();
    // It ends in the file's last page, which SQLite reads without its usual checks.
    tamper(&project, "UPDATE oracle SET oracle = zeroblob(100000)");
    let whole = fs::read(project.path(DATABASE)).unwrap();
    project.write(DATABASE, &whole[..whole.len() - 4000]);
    project.run("judge").exited(3).said("its file is damaged");
}

#[test]
fn a_store_is_private_and_hidden_from_git_even_in_a_folder_that_was_there() {
    let project = Project::recorded_shop();
    fs::create_dir(project.path("open")).unwrap();
    project.ok("--store open merge .runsayer");
    let mode = |path| project.path(path).metadata().unwrap().permissions().mode() & 0o777;
    assert_eq!([".runsayer", DATABASE, "open/store.sqlite"].map(mode), [0o700, 0o600, 0o600]);
    project.commit();
    assert!(!project.git("ls-files").contains("sqlite"));
}

#[test]
fn a_store_of_format_2_gets_the_tables_that_it_lacks() {
    let project = Project::recorded_shop();
    project.ok("label 3 pass");
    tamper(&project, "DROP TABLE label_places; DROP TABLE audit; PRAGMA user_version = 2");
    project.ok("label 10 fail --at 1");
    assert_eq!(project.labels(), "10=fail 12=null 3=pass");
}
