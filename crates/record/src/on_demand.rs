//! Records batch after batch of made-up cases, with one start of the program.

use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use crate::black_box;
use crate::corpus::{Cases, Crew};
use crate::delivery::Delivery;
use crate::error::Result;
use crate::recorded::Recorded;
use crate::session::Session;
use crate::setup::Setup;

/// Records these cases. Their runs reach the sink in any order.
pub type RecordBatch<'r> = dyn FnMut(Cases, &mut dyn FnMut(Recorded)) -> Result<()> + 'r;

/// A made-up case may ask for endless work, so it gets only a few times as long as a real one.
fn patience(setup: &Setup, slowest: Duration) -> Duration {
    (3 * slowest + Duration::from_millis(500)).min(setup.timeout.unwrap_or(Duration::MAX))
}

/// The first batch that `work` records must be of real cases, since it sets the others' time limit.
pub fn record_on_demand<T>(
    setup: &Setup,
    stop: &AtomicBool,
    work: impl FnOnce(&mut RecordBatch) -> T,
) -> Result<T> {
    if setup.capture.black_box {
        let (mut hurried, mut is_first) = (setup.clone(), true);
        return Ok(work(&mut |cases, sink| {
            let began = Instant::now();
            black_box::record(&hurried, cases, stop, sink)?;
            if std::mem::take(&mut is_first) {
                hurried.timeout = Some(patience(setup, began.elapsed()));
            }
            Ok(())
        }));
    }
    let session = Session::open(setup, stop, false)?;
    let mut crew: Option<Crew> = None;
    Ok(work(&mut |cases, sink| {
        if let Some(crew) = &mut crew {
            return crew.record(cases, &mut Delivery::new(&session, sink).without_holding());
        }
        let mut delivery = Delivery::new(&session, sink);
        crew.insert(Crew::start(&session, cases, &mut delivery)?).record(cases, &mut delivery)?;
        session.hurried.get_or_init(|| patience(setup, session.slowest()));
        delivery.finish(None)
    }))
}
