//! The run crashed or timed out.

use runsayer_trace::Exit;

use super::Family;
use crate::facts::{Context, Sink, Variable, Words};

pub(super) static FAMILY: Family = Family::exact("crash", observe).in_tree().claiming(0.1);

fn observe(context: &Context, sink: &mut Sink) {
    let run = Variable::run();
    let exit = run.then(&"exit");
    let crashed = |how: &str, number: i32| {
        Words::new("the run crashed", "the run did not crash").example(format!("{how} {number}"))
    };
    match context.run.behaviour.exit {
        // A test's outcome is its label, and an interruption is the user's doing.
        Exit::Code(0) | Exit::Test(_) | Exit::Interrupted => {}
        Exit::Code(code) => sink.holds(&exit, "crashed", || crashed("exit status", code)),
        Exit::Signal(signal) => sink.holds(&exit, "crashed", || crashed("signal", signal)),
        Exit::TimedOut => sink.holds(&exit, "timed out", || {
            Words::new("the run timed out", "the run did not time out")
        }),
    }
}
