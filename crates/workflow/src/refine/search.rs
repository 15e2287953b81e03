//! Spends the last labels on the user's own runs, to find the failures among them.

use runsayer_job::{Error, Observer, runs};
use runsayer_learn::{Label, Posterior, Question, Reason};

use super::lineage::Lineage;
use super::teacher::Teacher;
use crate::pool::Pool;

pub(super) fn among_own_runs(
    pool: &mut Pool,
    teacher: &mut Teacher,
    lineage: &Lineage,
    seed: u64,
    observer: &dyn Observer,
) -> Result<(), Error> {
    let mut open = pool.open();
    open.retain(|&row| {
        !pool.entries[row].is_generated()
            && runs::named(&lineage.entries, &pool.entries[row].name).is_some()
    });
    observer.start("labelling", Some(teacher.left().min(open.len())));
    while let (left @ 1.., [_, ..]) = (teacher.left(), &open[..]) {
        let question = next(pool, &open, left, seed);
        open.retain(|&row| row != question.row);
        let verdict = teacher.ask(&pool.entries[question.row].name, question, None)?;
        pool.labels.extend(verdict.map(|verdict| Label { row: question.row, verdict }));
        observer.advance();
    }
    Ok(())
}

/// While few runs look like failures, each is worth confirming. When many do, the disputed ones
/// teach more.
fn next(pool: &Pool, open: &[usize], labels_left: usize, seed: u64) -> Question {
    let suspects =
        |posterior: &Posterior| open.iter().filter(|&&row| posterior.p_fail()[row] >= 0.5).count();
    let mut posterior = pool.posterior(seed);
    if suspects(&posterior) == 0 && !labels_left.is_multiple_of(3) {
        // Inputs that were made from one failure bear out too narrow a rule. Without them, wider
        // ones have a chance.
        let own = pool.labels.iter().filter(|it| !pool.entries[it.row].is_generated());
        posterior = Posterior::new(&pool.gist.space, &Vec::from_iter(own.copied()), seed);
    }
    let p_fail = posterior.p_fail();
    match open.iter().copied().max_by(|&a, &b| p_fail[a].total_cmp(&p_fail[b])) {
        Some(row) if (1..=labels_left).contains(&suspects(&posterior)) => {
            Question { row, p_fail: p_fail[row], reason: Reason::Unfamiliar }
        }
        _ => posterior.questions(open, 1, &pool.gist.reach.crashes).swap_remove(0),
    }
}
