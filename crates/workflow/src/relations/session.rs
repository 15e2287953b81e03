//! Calls functions in a child process, and starts another when that hangs or dies.

use std::collections::BTreeMap;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use runsayer_record::library::{Child, Library, Silence};
use runsayer_relations::{Caller, Halt, Outcome, Value, Way};
use serde_json::json;

use super::target::PATIENCE;

/// How many children one function may cost.
const MOST_LOSSES: usize = 3;

pub(super) struct Session<'a> {
    library: &'a Library,
    timeout: Duration,
    stop: &'a AtomicBool,
    child: Option<Child>,
    losses: usize,
    /// For each function that returned: whether it ever gave a value or changed its argument.
    has_effect: BTreeMap<usize, bool>,
}

impl<'a> Session<'a> {
    pub fn new(library: &'a Library, timeout: Duration, stop: &'a AtomicBool) -> Self {
        Self { library, timeout, stop, child: None, losses: 0, has_effect: BTreeMap::new() }
    }

    pub fn for_next_function(&mut self) -> &mut Self {
        self.losses = 0;
        self.has_effect.clear();
        self
    }

    /// One whose calls only gave their argument back. What holds of that says nothing of the code.
    pub fn function_without_effect(&self) -> Option<usize> {
        self.has_effect.iter().find(|(_, has_effect)| !**has_effect).map(|(function, _)| *function)
    }

    fn new_child(&self) -> Result<Child, Halt> {
        let mut child = self.library.start().map_err(|cause| Halt(cause.to_string()))?;
        let listing = child.listen(PATIENCE, self.stop);
        // What it was refused while it loaded is no function's doing.
        child.take_refusal();
        listing.map(|_| child).map_err(|_| Halt("its code did not load a second time".into()))
    }
}

impl Caller for Session<'_> {
    fn call(&mut self, way: &Way, arguments: &[Value]) -> Result<Outcome, Halt> {
        let mut child = self.child.take().map_or_else(|| self.new_child(), Ok)?;
        let arguments: Vec<_> = arguments.iter().map(Value::to_json).collect();
        let request = json!(["call", way.function, way.forms, arguments]);
        let answer = child.ask(&request, self.timeout, self.stop);
        if let Some(refusal) = child.take_refusal() {
            return Err(Halt(format!("it tries to {refusal}, which needs --unconfined")));
        }
        let failure = match answer {
            Ok(answer) => {
                self.child = Some(child);
                let text = |key: &str| answer[key].as_str().map(str::to_owned);
                let returned =
                    answer.get("value").and_then(Value::from_json).map(Outcome::Returned);
                if returned.is_some() {
                    *self.has_effect.entry(way.function).or_default() |=
                        answer["untouched"] != true;
                }
                let outcome = returned.or_else(|| text("raised").map(Outcome::Raised));
                return Ok(outcome.unwrap_or_else(|| {
                    Outcome::Unreadable(text("unreadable").unwrap_or_default())
                }));
            }
            Err(Silence::Interrupted) => return Err(Halt("it was interrupted".into())),
            Err(Silence::Late) => format!("it takes longer than {} s", self.timeout.as_secs_f64()),
            Err(Silence::Ended(cause)) => format!("it ends its process: {cause}"),
        };
        self.losses += 1;
        if self.losses < MOST_LOSSES { Ok(Outcome::Raised(failure)) } else { Err(Halt(failure)) }
    }
}
