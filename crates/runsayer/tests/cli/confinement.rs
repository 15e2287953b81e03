//! Runs that the user did not ask for change nothing, reach nothing and signal nobody.

use std::collections::BTreeSet;
use std::net::{TcpListener, UdpSocket};
use std::os::unix::net::UnixListener;
use std::process::Command;

use crate::support::{Project, Ran};

const TIDY: &str = "import os, sys\ndef tidy(n):\n    if n == 100:\n        os.remove('precious.txt')\n    return n * 2 if n < 5 else n\nprint(tidy(int(open(sys.argv[1]).read())))\n";
const RECORD: &str = "record --source app.py --inputs cases -- python3 app.py {}";

fn project(program: &str) -> Project {
    let project = Project::python("side_effects");
    project.write("precious.txt", "precious");
    project.write("app.py", program);
    ["3", "4", "7", "8", "9"].iter().for_each(|case| project.write(&format!("cases/{case}"), case));
    project
}

/// On a system that lacks a system call, if one is named.
fn command(project: &Project, lacking: Option<&str>, arguments: &str) -> Command {
    let plain = project.command(arguments);
    let Some(call) = lacking else { return plain };
    let mut command = Command::new("python3");
    command.args(["refuse_call.py", call]).arg(plain.get_program()).args(plain.get_args());
    command
        .envs(plain.get_envs().filter_map(|(name, value)| Some((name, value?))))
        .current_dir(project.path(""));
    command
}

#[test]
#[ignore = "slow; run scripts/test"]
fn functions_on_made_up_numbers_reach_no_file_socket_or_process() {
    for lacking in [None, Some("unshare")] {
        let project = project("");
        let (tcp, udp) =
            (TcpListener::bind("127.0.0.1:0").unwrap(), UdpSocket::bind("127.0.0.1:0").unwrap());
        let local = UnixListener::bind(project.path("service.socket")).unwrap();
        let mut bystander = Command::new("sleep").arg("60").spawn().unwrap();
        let mode = project.path("precious.txt").metadata().unwrap().permissions();

        let mut check =
            command(&project, lacking, "relations check effects.py --trials 3 --timeout 30 --json");
        check.env("TCP_PORT", tcp.local_addr().unwrap().port().to_string());
        check.env("UDP_PORT", udp.local_addr().unwrap().port().to_string());
        let ran = Ran::of(check.env("BYSTANDER", bystander.id().to_string()));
        let is_alive = bystander.try_wait().unwrap().is_none();
        bystander.kill().unwrap();
        bystander.wait().unwrap();

        let ran = ran.exited(0).said("signal another process").said("connect to 127.0.0.1:");
        let rows = ran.json();
        let checked: BTreeSet<_> = rows
            .as_array()
            .unwrap()
            .iter()
            .map(|row| &row["function"].as_str().unwrap()["effects.".len()..])
            .collect();
        let expected: &[&str] = match lacking {
            None => {
                &["changes_the_mode", "keeps_to_itself", "overwrites", "renames", "serves_itself"]
            }
            Some(_) => &["keeps_to_itself"],
        };
        assert_eq!(Vec::from_iter(checked), expected, "{}", ran.stderr);
        assert_eq!(project.read("precious.txt"), "precious");
        assert_eq!(project.path("precious.txt").metadata().unwrap().permissions(), mode);
        tcp.set_nonblocking(true)
            .and(udp.set_nonblocking(true))
            .and(local.set_nonblocking(true))
            .unwrap();
        assert!(
            is_alive
                && tcp.accept().is_err()
                && udp.recv(&mut [0]).is_err()
                && local.accept().is_err()
        );
    }
}

#[test]
#[ignore = "slow; run scripts/test"]
fn a_mutant_deletes_nothing_and_one_that_was_stopped_is_no_failure() {
    let project = project(TIDY);
    project.ok(RECORD);
    let of_line_3 = |ran: &Ran| {
        let mutants = ran.json()["mutants"].as_array().unwrap().clone();
        let mutant = mutants.iter().find(|mutant| mutant["line"] == 3).unwrap();
        [&mutant["runs"], &mutant["failing"]].map(|count| count.as_u64().unwrap())
    };
    // Each run finds the file again, so that none fails for what an earlier one did.
    assert_eq!(of_line_3(&project.ok("mutate --json --operators relational")), [5, 0]);
    let stopped =
        Ran::of(&mut command(&project, Some("unshare"), "mutate --json --operators relational"));
    assert_eq!(of_line_3(&stopped.exited(0).said("warning[runs-stopped]")), [0, 0]);
    assert_eq!(project.read("precious.txt"), "precious");
}

#[test]
#[ignore = "slow; run scripts/test"]
fn generated_inputs_are_confined_in_the_program_in_the_reference_and_when_they_run_again() {
    let saves = "import sys\ndef save(n):\n    open(f'data/{n}', 'w').write('result')\n    return RESULT\nprint(save(int(open(sys.argv[1]).read())))\n";
    let project = project(&saves.replace("RESULT", "n * 2 if n < 5 else n"));
    project.write("old.py", saves.replace("RESULT", "n * 2"));
    project.write("data/kept", "");
    let reference = "--reference 'python3 old.py {}'";
    project.ok(RECORD);
    project.ok(&format!("label {reference}"));
    let refined = project.json(&format!("refine {reference} --budget 4"));
    assert!(refined["kept"].as_u64() > Some(0), "{refined}");
    project.ok(&format!("label {reference}"));
    project.edit("app.py", " if n < 5 else n", "");
    project.ok(&format!("check-fix {reference}"));
    assert_eq!(project.path("data").read_dir().unwrap().count(), 6);
}

#[test]
fn each_input_has_its_effect_once_however_forking_is_checked() {
    let logs = "import sys\ndef log(text):\n    with open('log', 'a') as file:\n        file.write(text)\nlog(open(sys.argv[1]).read())\n";
    for (lacking, options) in
        [(None, ""), (Some("unshare"), ""), (Some("landlock"), ""), (None, "--black-box")]
    {
        let project = project(logs);
        Ran::of(&mut command(
            &project,
            lacking,
            &format!("record {options} --jobs 1 --inputs cases -- python3 app.py {{}}"),
        ))
        .exited(0);
        assert_eq!(project.read("log"), "34789", "{lacking:?} {options}");
    }
}

#[test]
fn without_landlock_such_runs_need_the_flag() {
    let project = project(TIDY);
    let run = |arguments: &str| Ran::of(&mut command(&project, Some("landlock"), arguments));
    run(RECORD).exited(0).said("warning[not-forking]").said("--unconfined");
    project.ok("label 7 fail");
    for arguments in ["mutate", "refine", "relations check effects.py"] {
        run(arguments).exited(2).said("no Landlock").said("--unconfined");
    }
    run("mutate --unconfined --operators arithmetic").exited(0);
}

#[test]
#[ignore = "needs a JDK; run scripts/test"]
fn a_confined_jvm_has_a_temporary_folder() {
    let project = project("");
    project.write("Sum.java", "public class Sum { public static void main(String[] words) throws Exception {\n java.io.File.createTempFile(\"sum\", null).delete();\n System.out.println(words.length + 1); } }");
    project.javac("Sum.java");
    let mutate = "mutate --json --count 1 --source classes -- java -cp classes Sum a b c";
    for lacking in [None, Some("unshare")] {
        assert_eq!(
            Ran::of(&mut command(&project, lacking, mutate)).exited(0).json()["mutants"][0]["failing"],
            1
        );
    }
}

#[test]
#[ignore = "slow; run scripts/test"]
fn a_temporary_file_may_be_moved_into_place_and_a_move_that_cannot_work_stops_the_run() {
    let project = Project::empty();
    project.write("app.py", "import os, sys, tempfile\ndef work(n):\n    return n + 1\ntext = sys.stdin.read()\nprint(work(len(text)))\nif text == 'folder':\n    os.rename('kept', 'moved'); os.rename('moved', 'kept')\nelse:\n    os.replace(tempfile.mkstemp()[1], 'result')\n");
    project.write("kept/file", "");
    ["file", "folder"].iter().for_each(|case| project.write(&format!("cases/{case}"), case));
    assert!(
        !project.ok("record --inputs cases -- python3 app.py").stderr.contains("behaviour-varies")
    );
    project.ok("mutate").said("runs-stopped");
    let runs = project.json("runs --mutants");
    let names = runs.as_array().unwrap().iter().map(|run| run["run"].as_str().unwrap());
    assert_eq!(
        Vec::from_iter(names.filter(|name| name.starts_with("original/"))),
        ["original/file"]
    );
}

#[test]
#[ignore = "slow; run scripts/test"]
fn a_checker_is_confined_on_generated_inputs() {
    let project = Project::empty();
    project.write("app.py", "import sys\ndef work(n):\n    return n if n < 9 else 0\nprint(work(int(sys.stdin.read())))\n");
    project.write("check.sh", "cat $1 >> seen; test $(cat $1) = $(cat)");
    ["3", "20"].iter().for_each(|case| project.write(&format!("cases/{case}"), case));
    project.ok("record --inputs cases -- python3 app.py");
    project.ok("label --check 'sh check.sh {}' --jobs 1");
    project.ok("refine --check 'sh check.sh {}' --budget 6");
    assert!(project.labels().contains("refined/"));
    assert_eq!(project.read("seen"), "203");
}
