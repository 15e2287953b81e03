//! `label --reference` and `label --check`.

use crate::support::Project;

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
