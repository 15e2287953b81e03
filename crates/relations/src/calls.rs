//! Calls the user's functions on every core, with a child process for each.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::time::Duration;

use rayon::prelude::*;
use runsayer_job::Error;
use runsayer_record::{JsonChild, NoAnswer};
use runsayer_relations_model::WorkStopped;
use tracing::{debug, trace};

use crate::child::{ChildLauncher, LOAD_TIMEOUT};
use crate::options::SearchOptions;
use crate::progress::interrupted;
use crate::search::finding::{CallOutcome, FunctionCaller, OrSkip, SkipReason};
use crate::search::function::{CallVariant, SubjectFunction};
use crate::search::known::{KnownFindings, check_known};
use crate::search::value::PlainValue;
use crate::subject::SubjectCode;

/// How many children may hang or die in one check.
const MOST_LOST_CHILDREN: usize = 3;

/// The findings on the known relations of each chosen function.
pub fn check_functions(
    subject: &SubjectCode,
    chosen: &[usize],
    search: &SearchOptions,
) -> Result<Vec<OrSkip<KnownFindings>>, Error> {
    check_each(subject, chosen, search.timeout, |&at, caller| {
        let function = &caller.functions[at];
        trace!(function = function.name, "checking the known relations");
        check_known((at, function), search, caller)
    })
}

/// The results are in the order of `checks`.
pub fn check_each<C: Sync, T: Send>(
    &SubjectCode { ref launcher, ref functions, observer, .. }: &SubjectCode,
    checks: &[C],
    timeout: Duration,
    run: impl Fn(&C, &mut ChildCaller) -> OrSkip<T> + Sync,
) -> Result<Vec<OrSkip<T>>, Error> {
    observer.start("Checking relations", Some(checks.len()));
    let (next, stop) = (AtomicUsize::new(0), observer.stop());
    let is_stopped = || stop.load(Ordering::Relaxed);
    let work = |_| {
        let (mut child, mut done) = (None, Vec::new());
        let unclaimed = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        for at in unclaimed.take_while(|&at| at < checks.len() && !is_stopped()) {
            let has_effect = BTreeMap::new();
            let mut caller =
                ChildCaller { launcher, functions, timeout, stop, child, lost: 0, has_effect };
            let found = run(&checks[at], &mut caller);
            done.push((at, found.and_then(|found| caller.require_effects().map(|()| found))));
            child = caller.child;
            observer.advance();
        }
        done
    };
    let threads = (0..rayon::current_num_threads()).into_par_iter();
    let done: BTreeMap<_, _> = threads.flat_map_iter(work).collect();
    if is_stopped() { Err(interrupted(WorkStopped)) } else { Ok(done.into_values().collect()) }
}

/// Makes the calls of one check, and starts another child when one hangs or dies.
pub struct ChildCaller<'a> {
    launcher: &'a ChildLauncher,
    functions: &'a [SubjectFunction],
    timeout: Duration,
    stop: &'a AtomicBool,
    child: Option<JsonChild>,
    lost: usize,
    /// For each function that returned: whether it ever gave a value or changed its argument.
    has_effect: BTreeMap<usize, bool>,
}

impl ChildCaller<'_> {
    /// What holds of a function that only gave its argument back says nothing of the code.
    fn require_effects(&self) -> OrSkip<()> {
        let Some((&at, _)) = self.has_effect.iter().find(|(_, has_effect)| !**has_effect) else {
            return Ok(());
        };
        let name = &self.functions[at].name;
        Err(SkipReason(format!("{name} returns nothing, and leaves its first sequence as it was")))
    }

    fn start_child(&self) -> OrSkip<JsonChild> {
        let mut child = self.launcher.start().map_err(|cause| SkipReason(cause.to_string()))?;
        let listing = child.listen(LOAD_TIMEOUT, self.stop);
        // What it was refused while it loaded is no function's doing.
        child.take_refusal();
        listing.map(|_| child).map_err(|_| SkipReason("its code did not load a second time".into()))
    }
}

impl FunctionCaller for ChildCaller<'_> {
    fn call(&mut self, variant: &CallVariant, arguments: &[PlainValue]) -> OrSkip<CallOutcome> {
        let mut child = self.child.take().map_or_else(|| self.start_child(), Ok)?;
        let function = &self.functions[variant.function];
        let arguments: Vec<_> = arguments.iter().map(PlainValue::to_json).collect();
        let request = ("call", function.index_in_child, &variant.forms, arguments);
        let answer = child.ask(&request, self.timeout, self.stop);
        if let Some(refusal) = child.take_refusal() {
            return Err(SkipReason(format!("it tries to {refusal}, which needs --unconfined")));
        }
        let failure = match answer {
            Ok(answer) => {
                self.child = Some(child);
                let text = |key: &str| answer[key].as_str().map(str::to_owned);
                let Some(value) = answer.get("value").and_then(PlainValue::from_json) else {
                    let unreadable =
                        CallOutcome::Unreadable(text("unreadable").unwrap_or_default());
                    return Ok(text("raised").map_or(unreadable, CallOutcome::Raised));
                };
                *self.has_effect.entry(variant.function).or_default() |=
                    answer["untouched"] != true;
                return Ok(CallOutcome::Returned(value));
            }
            Err(NoAnswer::Interrupted) => return Err(SkipReason("it was interrupted".into())),
            Err(NoAnswer::TimedOut) => {
                format!("it takes longer than {} s", self.timeout.as_secs_f64())
            }
            Err(NoAnswer::Ended(cause)) => format!("it ends its process: {cause}"),
        };
        self.lost += 1;
        debug!(function = function.name, times = self.lost, "a call hung or ended its process");
        if self.lost < MOST_LOST_CHILDREN {
            Ok(CallOutcome::Raised(failure))
        } else {
            Err(SkipReason(failure))
        }
    }
}
