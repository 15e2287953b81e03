//! Whatever processes leave in their segments, the recorder makes sound traces of it.

#![no_main]

#[allow(dead_code)]
#[path = "../../crates/record/src/events/mod.rs"]
mod events;
#[allow(dead_code)]
#[path = "../../crates/record/src/process/streams.rs"]
mod streams;

use std::fs::File;
use std::mem::offset_of;
use std::os::unix::fs::FileExt;
use std::path::Path;
use std::sync::{Arc, LazyLock, RwLock};
use std::time::Duration;

use events::{Collector, FinishedTest, SampleCapacity, TraceBuilder, hide_paths};
use process::RunWatcher;
use runsayer_trace::text::{self, Style};
use runsayer_trace::{Digest, SiteKind, Unit, UnitId, Units};
use runsayer_wire::{self as wire, SegmentHeader, SiteTally};

/// What `events` needs of the recorder's module of this name.
mod process {
    use std::time::Duration;

    pub use crate::streams::OutputCapture;

    pub trait RunWatcher {
        fn tick(&mut self, clock: Duration) -> Duration;
    }

    pub fn is_alive(_: rustix::process::Pid) -> bool {
        true
    }
}

const MOST_PROCESSES: usize = 4;
/// Further sites repeat the arguments.
const KINDS: [SiteKind; 6] = {
    use SiteKind::*;
    [Function, Return, Argument, Branch, Loop, Raise]
};

/// One unit, whose id is 0 so that the fuzzer finds it.
static UNITS: LazyLock<RwLock<Units>> = LazyLock::new(|| {
    let (mut made, mut units) = (Units::default(), Units::default());
    text::read("f", &mut made).unwrap();
    let mut unit = Unit { id: UnitId(Digest(0)), ..Unit::clone(made.iter().next().unwrap()) };
    unit.sites.iter_mut().zip(KINDS).for_each(|(site, kind)| site.kind = kind);
    units.insert(Arc::new(unit));
    units.into()
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let folder = std::env::temp_dir().join(format!("runsayer-fuzz-{}", std::process::id()));
    let on_test = &mut |test: FinishedTest| check(test.builder);
    let mut collector =
        Collector::new(folder, SampleCapacity::new(false), &UNITS, on_test).unwrap();
    for (number, process) in bytes.splitn(MOST_PROCESSES, |&byte| byte == b'|').enumerate() {
        let name = format!("{number}-1{}", wire::SEGMENT_SUFFIX);
        write_segment(&collector.folder().join(name), process);
    }
    collector.tick(Duration::ZERO);
    check(collector.finish());
});

/// `bytes` are a test's token, a number of tallies, those tallies, and records with `;` between
/// them. With lengths in their place, few edits would leave a record whole.
fn write_segment(path: &Path, bytes: &[u8]) -> Option<()> {
    let (&[test, count], rest) = bytes.split_first_chunk()?;
    let (tallies, records) =
        rest.split_at(rest.len().min(usize::from(count) * size_of::<SiteTally>()));
    let sized = |record: &[u8]| match record {
        [b'!', raw @ ..] => raw.to_vec(),
        _ => [&(record.len() as u32).to_le_bytes(), record].concat(),
    };
    let records = records.split(|&byte| byte == b';').filter(|record| !record.is_empty());
    let ring: Vec<_> = records.flat_map(sized).collect();

    let mut start = vec![0; wire::TALLIES_OFFSET];
    let mut set = |at: usize, field: &[u8]| start[at..][..field.len()].copy_from_slice(field);
    set(offset_of!(SegmentHeader, magic), &wire::MAGIC.to_ne_bytes());
    set(offset_of!(SegmentHeader, test), &u64::from(test).to_ne_bytes());
    set(offset_of!(SegmentHeader, written), &(ring.len() as u64).to_ne_bytes());
    set(offset_of!(SegmentHeader, tallies), &u32::from(count).to_ne_bytes());
    start.extend(tallies);
    let file = File::create(path).unwrap();
    file.set_len(wire::SEGMENT_BYTES as u64).unwrap();
    file.write_all_at(&start, 0).unwrap();
    file.write_all_at(&ring, wire::RING_OFFSET as u64).unwrap();
    Some(())
}

fn check(TraceBuilder { mut trace, .. }: TraceBuilder) {
    let units = UNITS.read().unwrap();
    hide_paths(&mut trace, &[("a/b.c".to_owned(), "{input}")]);
    assert!(trace.is_consistent(&units));
    for style in [Style::Plain, Style::Unsigned] {
        let lines = text::write(&trace, &units, style).join("\n");
        text::read(&lines, &mut Units::default()).expect("what is exported can be imported");
    }
}
