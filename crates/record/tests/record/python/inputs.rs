//! How inputs reach a program, and how its results come back.

use runsayer_record::Case;
use runsayer_trace::{Comparison, Flags, SiteKind};

use crate::support::{case, on_oldest_and_newest_python};

const INPUTS: [&str; 5] = ["one", "", "three\r\n", "fünf", "six"];

#[test]
fn an_input_arrives_as_a_file_or_on_stdin() {
    on_oldest_and_newest_python("input_and_output", |project| {
        for command in ["python shout.py {}", "python shout.py @@", "python shout.py"] {
            let recording = project.record_inputs(command, &INPUTS).clean();
            for input in INPUTS {
                assert_eq!(recording.stdout(input), input.to_uppercase(), "{command}");
                assert_eq!(recording.run(input).input, input.as_bytes());
            }
        }
    });
}

#[test]
fn each_run_has_its_own_out_file_or_none() {
    on_oldest_and_newest_python("input_and_output", |mut project| {
        project.setup.jobs = 2;
        let recording = project.record_inputs("python save.py {out}", &INPUTS).clean();
        for input in INPUTS {
            let file = recording.run(input).behaviour.file.as_ref().map(|file| file.text());
            assert_eq!(file.as_deref(), Some(input).filter(|input| !input.is_empty()));
            assert_eq!(recording.stdout(input), "saving to {out}\n");
        }
    });
}

#[test]
fn varying_behaviour_is_warned_of_unless_it_is_scrubbed_or_tolerated() {
    on_oldest_and_newest_python("input_and_output", |mut project| {
        let varies = project.record_inputs("python clock.py", &INPUTS);
        assert!(varies.warning().starts_with("behaviour-varies: one "));
        assert_eq!(varies.runs.len(), INPUTS.len());
        for (scrub, tolerance) in [(vec!["at .*".into()], 0.0), (vec![], 1e-3)] {
            project.setup.comparison = Comparison::new(&scrub, tolerance).unwrap();
            project.record_inputs("python clock.py", &INPUTS).clean();
        }
    });
}

#[test]
fn where_an_input_lies_leaves_no_mark_on_its_trace() {
    on_oldest_and_newest_python("input_and_output", |project| {
        let paths = ["cases/crashes/bad-1.txt", "cases/fine/7", "cases/good-ones/sample.json"];
        let cases = paths.map(|path| {
            project.write(path, "same");
            Case { name: path.into(), file: Some(path.into()), ..case("same") }
        });
        let recording = project.record_cases("python handle_path.py {}", cases.into()).clean();
        for path in paths {
            assert_eq!(recording.stdout(path), "same\n");
            assert_eq!(recording.calls(path), recording.calls(paths[0]));
            let [trace, first] = [path, paths[0]].map(|name| &recording.run(name).trace);
            assert_eq!(trace.summaries, first.summaries);
            let values = format!("{:?}", trace.values);
            assert!(!values.contains(path.split('/').nth(1).unwrap()), "{values}");
        }
        let argument = recording.summary(paths[0], SiteKind::Argument, "path");
        assert!(!argument.flags.has_any(Flags::DIGIT));
    });
}
