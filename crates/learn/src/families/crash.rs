//! The run crashed or timed out.

use runsayer_trace::Exit;

use crate::facts::{FactFamily, FactSink, FactVariable, FactWords, RunView};

pub(super) static FAMILY: FactFamily =
    FactFamily::exact("crash", observe).in_tree().with_share(0.1);

fn observe(view: &RunView, sink: &mut FactSink) {
    let run = FactVariable::run();
    let exit = run.then(&"exit");
    let crashed = |how: &str, number: i32| {
        FactWords::new("the run crashed", "the run did not crash")
            .example(format!("{how} {number}"))
    };
    match view.run.behaviour.exit {
        // A test's outcome is its label, and an interruption is the user's doing.
        Exit::Code(0) | Exit::Test(_) | Exit::Interrupted => {}
        Exit::Code(code) => sink.holds(&exit, "crashed", || crashed("exit status", code)),
        Exit::Signal(signal) => sink.holds(&exit, "crashed", || crashed("signal", signal)),
        Exit::TimedOut => sink.holds(&exit, "timed out", || {
            FactWords::new("the run timed out", "the run did not time out")
        }),
    }
}
