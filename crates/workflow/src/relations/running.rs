//! Works through functions on every core, with a child process for each.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use rayon::prelude::*;
use runsayer_job::{Error, Observer};
use runsayer_relations::{Finding, Halt, Relation, Search, check_known};

use super::interrupted;
use super::session::Session;
use super::target::Target;

#[derive(Clone, Copy, Debug)]
pub struct Effort {
    pub search: Search,
    /// For one call.
    pub timeout: Duration,
}

pub(super) type Findings = Result<Vec<(&'static Relation, Finding)>, Halt>;

/// The known relations of each chosen function.
pub(super) fn known(
    target: &Target,
    chosen: &[usize],
    effort: &Effort,
    observer: &dyn Observer,
) -> Result<Vec<Findings>, Error> {
    let functions = &target.functions;
    each(target, chosen, effort, observer, |&at, session| {
        check_known((at, &functions[at]), &effort.search, session)
    })
}

/// The results are in the order of `jobs`.
pub(super) fn each<J: Sync, T: Send>(
    Target { library, functions, .. }: &Target,
    jobs: &[J],
    effort: &Effort,
    observer: &dyn Observer,
    work: impl Fn(&J, &mut Session) -> Result<T, Halt> + Sync,
) -> Result<Vec<Result<T, Halt>>, Error> {
    observer.start("Checking relations", Some(jobs.len()));
    let (next, is_stopped) = (AtomicUsize::new(0), || observer.stop().load(Ordering::Relaxed));
    let work = |job: &J, session: &mut Session| {
        let found = work(job, session)?;
        session.function_without_effect().map_or(Ok(found), |at| {
            let name = &functions[at].name;
            Err(Halt(format!("{name} returns nothing, and leaves its first sequence as it was")))
        })
    };
    let take_turns = |_| {
        let mut session = Session::new(library, effort.timeout, observer.stop());
        let turns = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        let turns = turns.take_while(|&at| at < jobs.len() && !is_stopped());
        let done = turns.map(|at| (at, work(&jobs[at], session.for_next_function())));
        done.inspect(|_| observer.advance()).collect::<Vec<_>>()
    };
    let mut done: Vec<_> =
        (0..rayon::current_num_threads()).into_par_iter().flat_map_iter(take_turns).collect();
    done.sort_by_key(|it| it.0);
    if is_stopped() { Err(interrupted()) } else { Ok(done.into_iter().map(|it| it.1).collect()) }
}
