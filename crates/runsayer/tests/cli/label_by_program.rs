//! `label --reference` and `label --check`.

use crate::support::{Project, Ran};

const TRUTH: &str = "10=fail 12=pass 3=pass";
const UNLABELLED: &str = "10=null 12=null 3=null";

#[test]
fn a_reference_gets_the_recorded_input_even_when_its_file_has_changed() {
    let project = Project::recorded_shop();
    project.write("cases/3", "4");
    project.ok("label --reference 'python3 trusted.py {}'");
    assert_eq!(project.labels(), TRUTH);
}

#[test]
fn a_reference_sees_the_path_that_the_program_saw() {
    let project = Project::recorded_shop();
    project.edit("price.py", "print(result)", "print(sys.argv[1])");
    project.ok("record --inputs cases -- python3 price.py {}");
    project.ok("label --reference 'echo {}'").printed("3 pass");
}

#[test]
fn files_that_are_written_are_compared() {
    let project = Project::recorded_shop();
    project.ok("record --inputs cases -- python3 price.py {} {out}");
    project.run("label --reference 'python3 trusted.py {}'").exited(2).said("{out}");
    project.ok("label --reference 'python3 trusted.py {} {out}'");
    assert_eq!(project.labels(), TRUTH);
}

#[test]
#[ignore = "slow; run scripts/test"]
fn calls_are_compared_with_a_function_or_with_what_a_command_prints() {
    for reference in ["trusted:total", "python3 trusted.py {}"] {
        let project = Project::python("wrong_discount");
        project.write("rows.csv", "id,quantity\na,3\nb,10\nc,-1\n");
        project.ok("record --inputs rows.csv --id id --call shop:total");
        project.ok(&format!("label --reference '{reference}'"));
        assert_eq!(project.labels(), "a=pass b=fail c=pass", "{reference}");
    }
}

#[test]
fn scrub_and_tolerance_are_the_recordings_unless_given() {
    let project = Project::python("noisy_output");
    project.write("cases/a", "1");
    project.write("cases/b", "1.0");
    project.ok(r"record --scrub 'at \d+' --inputs cases -- python3 third.py");
    let label = "label --reference 'echo at 0: 0.333333'";
    project.ok(label).said("warning[every-run-fails]");
    project.ok(&format!("{label} --tolerance 1e-5"));
    assert_eq!(project.labels(), "a=pass b=pass");
}

#[test]
fn a_reference_does_not_overrule_a_person() {
    let project = Project::recorded_shop();
    project.ok("label 3 fail");
    project.ok("label --reference 'python3 trusted.py {}'").said("warning[labels-overruled]");
    assert_eq!(project.labels(), "10=fail 12=pass 3=fail");
}

#[test]
fn a_checker_gets_the_input_and_the_output() {
    let project = Project::recorded_shop();
    project.ok("label --check 'python3 checker.py {} {out}'");
    assert_eq!(project.labels(), TRUTH);
}

#[test]
fn a_helper_that_is_broken_labels_nothing() {
    let project = Project::recorded_shop();
    for (arguments, cause) in [
        ("--reference 'no-such-program {}'", "cannot start"),
        ("--reference 'python3 mistyped.py {}'", "failed on every input"),
        ("--reference 'cat {} | sort'", "needs a shell"),
        ("--check no-such-program", "cannot start"),
        ("--check 'sh -c \"exit 127\"'", "could not be run"),
        ("--check 'sh -c \"kill -9 $$\"'", "killed by signal 9"),
        ("--check 'sleep 20' --timeout 0.1", "timed out"),
    ] {
        project.run(&format!("label {arguments}")).exited(2).said(cause);
        assert_eq!(project.labels(), UNLABELLED, "{arguments}");
    }
}

#[test]
fn a_checker_that_dies_on_one_run_still_labels_the_others() {
    let project = Project::recorded_shop();
    project.write("check.sh", "read total; case $total in 6) kill -9 $$;; 20) exit 3;; esac");
    project.ok("label --check 'sh check.sh'").said("warning[not-labelled]: no label for 3");
    assert_eq!(project.labels(), "10=fail 12=pass 3=null");
}

#[test]
fn a_mistyped_checker_or_script_is_named_as_the_cause_and_changes_nothing() {
    let project = Project::python("noisy_output");
    project.write("cases/a", "1");
    let mistyped = project.run("record --inputs cases -- python3 thrid.py").exited(3);
    mistyped.said("the program ended with an error before any code in --source ran");
    project.ok(r"record --scrub 'at \d+' --inputs cases -- python3 third.py");
    project.ok("label --check true");
    project.run("label --check 'python3 chekc.py {}'").exited(2).said("can't open file");
    assert_eq!(project.labels(), "a=pass");
}

/// Runs `checker` on the total of run `10`, which is 20, and passes the others.
fn check_ten(project: &Project, checker: &str) -> Ran {
    project.write("ten.sh", format!("grep -q 20 \"$1\" || exit 0\n{checker}\n"));
    project.ok("label --check 'bash ten.sh {out}'")
}

#[test]
#[ignore = "needs a JDK; run scripts/test"]
fn a_checker_that_crashes_on_a_run_leaves_its_label_and_its_error_is_shown() {
    let project = Project::recorded_shop();
    project.write(
        "C.java",
        "class C { public static void main(String[] a) { Integer.parseInt(\"x\"); } }",
    );
    project.javac("C.java");
    project.ok("label --check true");
    for (checker, error) in [
        ("python3 -c 'raise RuntimeError(429)'", "RuntimeError: 429"),
        ("python3 -c 'import no_such_module' | cat", "No module named 'no_such_module'"),
        ("python3 -c 'if'", "SyntaxError"),
        ("python3 -m no_such_module", "No module named no_such_module"),
        ("java -cp classes C", "NumberFormatException"),
        ("java -cp classes D", "Could not find or load main class"),
        ("node -e 'null.total'", "TypeError: Cannot read"),
        ("node -e 'throw \"no licence\"'", "no licence"),
        ("node -e 'require(\"./gone\")'", "Cannot find module"),
        ("set -u; echo $nothing", "unbound variable"),
        ("test \"$(no-such-tool)\" = 15", "no-such-tool: command not found"),
        ("test \"$(no-such-tool)\" != 15", "no-such-tool: command not found"),
        ("test \"$(cat gone)\" = 15", "No such file"),
        ("diff gone $1", "No such file"),
        ("sh -c 'kill -SEGV $$'; exit", "signal 11"),
    ] {
        check_ten(&project, checker).said("no label for 10").said(error);
        assert_eq!(project.labels(), "10=pass 12=pass 3=pass", "{checker}");
    }
    project.run("label --check 'cmp -s gone {out}'").exited(2).said("no run got a label");
}

#[test]
#[ignore = "needs a JDK; run scripts/test"]
fn a_checker_says_fail_in_any_of_the_usual_ways() {
    let project = Project::recorded_shop();
    project.write("C.java", "class C { public static void main(String[] a) { assert false; } }");
    project.javac("C.java");
    for checker in [
        "python3 -c 'exit(1)'",
        "python3 -c 'exit(\"Error: expected 15\")'",
        "python3 -c 'assert 20 == 15, \"too dear\\nby 5\"'",
        "java -ea -cp classes C",
        "node -e 'require(\"assert\").strictEqual(20, 15)'",
        "grep -q 15 $1",
        "echo 15 | diff - $1",
        "printf 2 | cmp - $1",
        "test $(cat $1) -eq 15",
    ] {
        project.ok("label 10 --remove");
        check_ten(&project, checker);
        assert_eq!(project.labels(), TRUTH, "{checker}");
    }
}

#[test]
fn a_checker_that_logs_an_error_which_it_handled_still_passes_a_run() {
    let project = Project::recorded_shop();
    project
        .write("retry.py", "import traceback\ntry: 1 / 0\nexcept Exception: traceback.print_exc()");
    project.ok("label --check 'python3 retry.py'").printed("3 pass");
}

#[test]
#[ignore = "slow; run scripts/test"]
fn a_reference_that_breaks_down_gives_no_label_and_one_that_rejects_an_input_is_compared() {
    for budget in ["", "--budget 9"] {
        let project = Project::recorded_shop();
        project.write("cases/text", "'a'");
        project.write("cases/minus", "-1");
        project.write("cases/list", "[]");
        project
            .write("own.py", "import sys\nn = eval(open(sys.argv[1]).read())\nprint([n][n < 0])\n");
        project.ok("record --inputs cases -- python3 own.py {}");
        let errors = "if n == 3: raise RuntimeError('429')\nif n == 10: raise ValueError('too many')\n\
                      if n == -1: import gone\nprint(";
        project.write("trusted.py", project.read("own.py").replace("print(", errors));
        let ran = project.ok(&format!("label --reference 'python3 trusted.py {{}}' {budget}"));
        ran.said("no label for 3: the command crashed: RuntimeError: 429");
        assert_eq!(project.labels(), "10=fail 12=pass 3=null list=pass minus=null text=pass");
    }
}

#[test]
#[ignore = "slow; run scripts/test"]
fn a_command_that_crashes_is_no_fact_and_gives_refine_no_label() {
    let project = Project::recorded_shop();
    project.write("broken.py", "import no_such_module");
    project.run("next --fact 'command:python3 broken.py'").exited(2).said("no_such_module");
    project.ok("label --check 'python3 checker.py {} {out}'");
    project.run("refine --check 'python3 broken.py' --budget 8").exited(2).said("no_such_module");
    assert_eq!(project.labels(), TRUTH);
}
