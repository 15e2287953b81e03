//! Finds the noise among the runs of a fix. The old code is gone, so only the new can show it.

use runsayer_execute::noise::{NoiseFindings, NoiseOptions, RepeatedVersion};
use runsayer_execute::{Rerun, RerunResult};
use runsayer_job::{Error, Observer};
use runsayer_store::{Entry, Store};

/// `partner` gives a stored run's new one, with the store that has it.
pub(super) fn find<'r>(
    (plans, reruns): (&[Rerun], &'r [RerunResult]),
    store: &Store,
    partner: impl Fn(&Entry) -> Option<(&'r Store, &'r Entry)>,
    options: NoiseOptions,
    observer: &dyn Observer,
) -> Result<NoiseFindings, Error> {
    let mut found = NoiseFindings::default();
    for (rerun, RerunResult { version, .. }) in plans.iter().zip(reruns) {
        let pairs = rerun.entries.iter().filter_map(|before| {
            let (owner, after) = partner(before)?;
            std::ptr::eq(owner, &version.store).then_some([before, after])
        });
        // Calls that were made alone need no command, and a server's must not be started.
        let plan = match version.recorded.parts {
            Some(_) => rerun.command(observer)?,
            None => rerun.plan.clone(),
        };
        let versions =
            [&RepeatedVersion::only_stored(store), &RepeatedVersion::new(&plan, version)];
        found.extend(NoiseFindings::find(
            (&plan, options),
            versions,
            pairs.collect(),
            None,
            observer,
        )?);
    }
    Ok(found)
}
