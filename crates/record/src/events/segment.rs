//! The reading side of one process's shared segment.

#![allow(unsafe_code, reason = "another process writes this memory while it is read")]

use std::collections::BTreeSet;
use std::fs::File;
use std::io;
use std::path::Path;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use memmap2::{MmapOptions, MmapRaw};
use runsayer_trace::decode::{Malformed, decode_tally};
use runsayer_trace::{Digest, Outcome, SiteKind, SiteRef, UnitId, Units};
use runsayer_wire::{self as wire, RING_BYTES, SegmentHeader, SiteTally};
use rustc_hash::FxHashMap;
use rustix::process::Pid;

pub struct Segment {
    memory: MmapRaw,
    read: u64,
}

impl Segment {
    pub fn open(path: &Path) -> io::Result<Self> {
        let file = File::options().read(true).write(true).open(path)?;
        let memory = MmapOptions::new().map_raw(&file)?;
        if memory.len() != wire::SEGMENT_BYTES {
            return Err(io::ErrorKind::InvalidData.into());
        }
        Ok(Self { memory, read: 0 })
    }

    fn header(&self) -> &SegmentHeader {
        // SAFETY: the mapping is aligned and long enough, and any bits are a valid header.
        unsafe { &*self.memory.as_ptr().cast() }
    }

    /// Bytes are copied out before they are looked at, since they may change at any moment.
    fn copy(&self, offset: usize, length: usize, into: &mut Vec<u8>) {
        assert!(offset + length <= self.memory.len());
        into.reserve(length);
        // SAFETY: the source is within the mapping, and the room was just reserved.
        unsafe {
            let end = into.as_mut_ptr().add(into.len());
            self.memory.as_ptr().add(offset).copy_to_nonoverlapping(end, length);
            into.set_len(into.len() + length);
        }
    }

    /// The token of the test in which the process started, or 0.
    pub fn test(&self) -> u64 {
        self.header().test.load(Relaxed)
    }

    pub fn has_overflowed(&self) -> bool {
        self.header().overflowed.load(Acquire) != 0
    }

    /// Replaces `records` with what has been written since the last call.
    pub fn drain(&mut self, records: &mut Vec<u8>) -> Result<(), Malformed> {
        records.clear();
        let length = self.header().written.load(Acquire).wrapping_sub(self.read);
        if length > RING_BYTES as u64 || self.header().magic.load(Acquire) != wire::MAGIC {
            return Err(Malformed);
        }
        let at = self.read as usize % RING_BYTES;
        let before_wrap = (length as usize).min(RING_BYTES - at);
        self.copy(wire::RING_OFFSET + at, before_wrap, records);
        self.copy(wire::RING_OFFSET, length as usize - before_wrap, records);
        self.read += length;
        self.header().read.store(self.read, Release);
        Ok(())
    }

    /// Lets [`Self::drain`] give the records that the probe has held back too.
    pub fn release_held(&self) {
        self.header().written.fetch_max(self.header().held.load(Acquire), Release);
    }

    pub fn tallies(&self) -> Vec<SiteTally> {
        let count = (self.header().tallies.load(Acquire) as usize).min(wire::MAX_TALLIES);
        let mut bytes = Vec::new();
        self.copy(wire::TALLIES_OFFSET, count * size_of::<SiteTally>(), &mut bytes);
        bytes.chunks_exact(size_of::<SiteTally>()).flat_map(decode_tally).collect()
    }

    /// Tells a writer that would wait for room to stop recording instead.
    pub fn close(&self) {
        self.header().closed.store(1, Release);
    }
}

impl Drop for Segment {
    fn drop(&mut self) {
        self.close();
    }
}

/// Finds the code that a process runs once its test or fixture has ended, which is in no run.
#[derive(Default)]
pub struct OutlivingProcesses {
    /// Each one's segment, and its tallies as they were read for the last time.
    segments: FxHashMap<Pid, (Segment, Vec<SiteTally>)>,
    /// The paths of the units whose functions were called after that.
    pub files: BTreeSet<String>,
}

impl OutlivingProcesses {
    pub fn add(&mut self, process: Pid, segment: Segment, read: Vec<SiteTally>) {
        segment.close();
        self.segments.insert(process, (segment, read));
    }

    /// Looks at these processes once more, and forgets them.
    pub fn settle(&mut self, is_done: impl Fn(Pid) -> bool, units: &Units) {
        let calls = |tally: &SiteTally| tally.counts[usize::from(Outcome::CALLED.0)];
        for (_, (segment, read)) in self.segments.extract_if(|&process, _| is_done(process)) {
            for (number, tally) in segment.tallies().iter().enumerate() {
                let site = SiteRef { unit: UnitId(Digest(tally.unit)), index: tally.site };
                if calls(tally) > read.get(number).map_or(0, calls)
                    && units.has_site(site)
                    && units.site(site).kind == SiteKind::Function
                {
                    self.files.insert(units.unit(site.unit).path.clone());
                }
            }
        }
    }
}
