//! Finds the segments of a run's processes, reads them, and sorts what they hold by test or call.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{RwLock, RwLockReadGuard};
use std::time::{Duration, Instant};

use runsayer_trace::decode::{Malformed, WireRecord, decode_record, split_record};
use runsayer_trace::{Output, TestOutcome, Units};
use runsayer_wire::{LOCK_FILE, MAX_TALLIES, SEGMENT_SUFFIX, stream};
use rustc_hash::{FxHashMap, FxHashSet};
use rustix::fs::{FlockOperation, flock};
use rustix::process::Pid;

use super::calls::{CallBatch, OpenCalls};
use super::process_trace::{ProcessTrace, SampleCapacity};
use super::segment::{OutlivingProcesses, Segment};
use super::trace_builder::TraceBuilder;
use crate::process::{OutputCapture, RunWatcher, is_alive};

/// The token of whatever happens outside any test.
const NO_TEST: u64 = 0;
/// Each is a fixture that the one before has asked for.
const MOST_SUSPENDED: usize = 1000;
const TIME_BETWEEN_REAPINGS: Duration = Duration::from_millis(250);

pub type OnFinished<'a> = &'a mut dyn FnMut(Finished);

/// What has ended while the command goes on.
pub enum Finished {
    Test(Box<FinishedTest>),
    Calls(CallBatch),
}

pub struct Collector<'a> {
    folder: PathBuf,
    /// While this is held, writers know that waiting for room is not in vain.
    _lock: File,
    room: SampleCapacity,
    units: &'a RwLock<Units>,
    writers: Vec<ProbedProcess>,
    /// What has been gathered from processes that are done, by test.
    builders: FxHashMap<u64, TraceBuilder>,
    /// By process and name.
    shared_work: FxHashMap<(Option<Pid>, String), TraceBuilder>,
    /// By the token of shared work: that of the test that it interrupted. That test gets the
    /// processes that the work left running.
    interrupted: FxHashMap<u64, u64>,
    outliving: OutlivingProcesses,
    calls: CallBatch,
    on_finished: OnFinished<'a>,
    clock: Duration,
    last_reaping: Instant,
    last_test_end: Duration,
    buffer: Vec<u8>,
}

pub struct FinishedTest {
    pub name: String,
    /// None if it was still running at the end.
    pub outcome: Option<TestOutcome>,
    /// Its arguments, stdout, stderr and aliases.
    pub streams: [Output; 4],
    /// False if the program ran it itself, as with `doctest.testmod()`.
    pub has_runner: bool,
    pub builder: TraceBuilder,
}

struct ProbedProcess {
    process: Option<Pid>,
    segment: Segment,
    part: ProcessTrace,
    test: Option<RunningTest>,
    /// The test that shared work has interrupted, and then any work that was itself interrupted.
    suspended: Vec<RunningTest>,
    calls: OpenCalls,
    is_damaged: bool,
}

impl ProbedProcess {
    fn new(process: Option<Pid>, segment: Segment, room: SampleCapacity) -> Self {
        let (part, calls) = (ProcessTrace::new(room), OpenCalls::default());
        Self { process, segment, part, test: None, suspended: Vec::new(), calls, is_damaged: false }
    }

    /// Where its events now go.
    fn trace(&mut self) -> &mut ProcessTrace {
        self.calls.current.as_mut().map_or(&mut self.part, |call| &mut call.trace)
    }

    fn has_ended(&self) -> bool {
        !self.process.is_some_and(is_alive)
    }
}

struct RunningTest {
    token: u64,
    name: String,
    process: Option<Pid>,
    began: Duration,
    streams: [OutputCapture; stream::COUNT],
}

impl<'a> Collector<'a> {
    /// Creates `folder`, and removes it when dropped.
    pub fn new(
        folder: PathBuf,
        room: SampleCapacity,
        units: &'a RwLock<Units>,
        on_finished: OnFinished<'a>,
    ) -> io::Result<Self> {
        fs::create_dir(&folder)?;
        let lock = File::create(folder.join(LOCK_FILE))?;
        flock(&lock, FlockOperation::LockExclusive)?;
        Ok(Self {
            folder,
            _lock: lock,
            room,
            units,
            writers: Vec::new(),
            builders: FxHashMap::default(),
            shared_work: FxHashMap::default(),
            interrupted: FxHashMap::default(),
            outliving: OutlivingProcesses::default(),
            calls: CallBatch::default(),
            on_finished,
            clock: Duration::ZERO,
            last_reaping: Instant::now(),
            last_test_end: Duration::ZERO,
            buffer: Vec::new(),
        })
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    fn units(&self) -> RwLockReadGuard<'a, Units> {
        self.units.read().expect("no thread panics while it adds a unit")
    }

    /// Returns what happened outside any test.
    pub fn finish(mut self) -> TraceBuilder {
        self.adopt_new_segments();
        self.retire(|_| true, None);
        self.hand_over_calls();
        self.outliving.settle(|_| true, &self.units());
        let mut builder = self.take_builder(NO_TEST);
        builder.unrecorded_files = std::mem::take(&mut self.outliving.files);
        builder
    }

    fn hand_over_calls(&mut self) {
        if !self.calls.is_empty() {
            (self.on_finished)(Finished::Calls(std::mem::take(&mut self.calls)));
        }
    }

    fn adopt_new_segments(&mut self) {
        let names = fs::read_dir(&self.folder).into_iter().flatten().flatten();
        let mut names: Vec<_> =
            names.filter_map(|entry| entry.file_name().into_string().ok()).collect();
        // A name is the time of creation, then the process.
        names.sort();
        for name in names {
            let Some(stem) = name.strip_suffix(SEGMENT_SUFFIX) else { continue };
            let process = stem.rsplit('-').next().and_then(|id| Pid::from_raw(id.parse().ok()?));
            let path = self.folder.join(&name);
            let opened =
                Segment::open(&path).and_then(|open| fs::remove_file(&path).map(|()| open));
            match opened {
                Ok(segment) => self.writers.push(ProbedProcess::new(process, segment, self.room)),
                Err(cause) => {
                    self.builder(NO_TEST).damage = Some(format!("cannot read a process: {cause}"));
                }
            }
        }
    }

    fn builder(&mut self, test: u64) -> &mut TraceBuilder {
        let test = self.interrupted.get(&test).copied().unwrap_or(test);
        self.builders.entry(test).or_insert_with(|| TraceBuilder::new(self.room))
    }

    fn add(&mut self, test: u64, part: ProcessTrace) {
        let units = self.units();
        self.builder(test).add(part, &units);
    }

    /// The writer is out of the list meanwhile, since the end of a test retires others.
    fn read(&mut self, writer: &mut ProbedProcess) {
        let mut buffer = std::mem::take(&mut self.buffer);
        let read = writer.segment.drain(&mut buffer).and_then(|()| {
            let mut rest = buffer.as_slice();
            while !rest.is_empty() && !writer.is_damaged {
                let record = split_record(&mut rest)?;
                writer.calls.current.iter_mut().for_each(|call| call.bytes += record.len());
                self.apply(writer, decode_record(record)?)?;
            }
            Ok(())
        });
        self.buffer = buffer;
        if read.is_err() {
            writer.is_damaged = true;
            writer.segment.close();
        }
    }

    fn apply(&mut self, writer: &mut ProbedProcess, record: WireRecord) -> Result<(), Malformed> {
        match record {
            WireRecord::Event { tally, outcome, count, frame, value } => {
                writer.trace().add_event(tally, (outcome, count), frame, value)?;
            }
            WireRecord::Frame { thread, parent, caller } => {
                writer.trace().add_frame(thread, parent, caller)?;
            }
            WireRecord::TestBegin { token, name } => {
                let (process, began) = (writer.process, self.clock);
                let new =
                    || RunningTest { token, name, process, began, streams: Default::default() };
                let resumed = writer.suspended.pop_if(|test| test.token == token);
                writer.test = Some(resumed.unwrap_or_else(new));
                writer.part = ProcessTrace::new(self.room);
            }
            WireRecord::TestOutput { stream, bytes } => {
                writer.test.as_mut().ok_or(Malformed)?.streams[stream].add(bytes);
            }
            WireRecord::Tally(tally) => writer.trace().add_tally(tally)?,
            WireRecord::Call { token } => writer.calls.switch_to(token, self.room)?,
            WireRecord::CallOutput { stream, bytes } => writer.calls.add_output(stream, bytes)?,
            WireRecord::CallSites { unit, site, count } => {
                writer.trace().declare(unit, site, count)?;
            }
            WireRecord::CallEnd { ending, number } => {
                if let Some(call) = writer.calls.end(ending, number, &mut self.calls)? {
                    let call = call.finish(Some((ending, number)), self.room, &self.units());
                    self.calls.calls.push(call);
                }
            }
            WireRecord::TestEnd(outcome) => {
                let test = self.leave_test(writer)?;
                self.end_test(test, Some(outcome));
            }
            WireRecord::SharedWorkEnd => {
                let work = self.leave_test(writer)?;
                self.end_shared_work(work, writer.suspended.first().map(|test| test.token));
            }
            WireRecord::TestSuspension if writer.suspended.len() < MOST_SUSPENDED => {
                let test = self.leave_test(writer)?;
                writer.suspended.push(test);
            }
            WireRecord::TestSuspension => return Err(Malformed),
        }
        Ok(())
    }

    fn leave_test(&mut self, writer: &mut ProbedProcess) -> Result<RunningTest, Malformed> {
        let test = writer.test.take().ok_or(Malformed)?;
        self.add(test.token, std::mem::replace(&mut writer.part, ProcessTrace::new(self.room)));
        Ok(test)
    }

    /// The processes that a test started are read for the last time when it ends.
    fn gather(&mut self, token: u64) -> TraceBuilder {
        self.adopt_new_segments();
        let left =
            self.interrupted.iter().filter(|&(_, &test)| test == token).map(|(&work, _)| work);
        let tokens: Vec<_> = left.chain([token]).collect();
        self.retire(|writer| tokens.contains(&writer.segment.test()), None);
        self.interrupted.retain(|_, test| *test != token);
        self.take_builder(token)
    }

    fn take_builder(&mut self, token: u64) -> TraceBuilder {
        self.builders.remove(&token).unwrap_or_else(|| TraceBuilder::new(self.room))
    }

    fn end_shared_work(&mut self, work: RunningTest, interrupted: Option<u64>) {
        let builder = if let Some(test) = interrupted {
            self.adopt_new_segments();
            self.retire(|writer| writer.segment.test() == work.token && writer.has_ended(), None);
            self.interrupted.insert(work.token, test);
            self.take_builder(work.token)
        } else {
            self.gather(work.token)
        };
        let builder = builder.for_sharing();
        self.last_test_end = self.clock;
        if builder.trace.is_empty() && builder.damage.is_none() {
            self.shared_work.remove(&(work.process, work.name));
        } else {
            self.shared_work.insert((work.process, work.name), builder);
        }
    }

    fn end_test(&mut self, test: RunningTest, outcome: Option<TestOutcome>) {
        let own = self.gather(test.token);
        let [streams @ .., shared_work, without_runner] = test.streams.map(OutputCapture::output);
        let names = shared_work.text();
        let mut named = FxHashSet::default();
        let earlier = names.lines().filter(|&name| named.insert(name));
        let earlier =
            earlier.filter_map(|name| self.shared_work.get(&(test.process, name.to_owned())));
        let builder = own.after(earlier);
        self.last_test_end = self.clock;
        let has_runner = without_runner.length == 0;
        let test = FinishedTest { name: test.name, outcome, streams, has_runner, builder };
        (self.on_finished)(Finished::Test(Box::new(test)));
    }

    /// Reads these writers for the last time. A test that one is still in gets `outcome`.
    fn retire(&mut self, is_done: impl Fn(&ProbedProcess) -> bool, outcome: Option<TestOutcome>) {
        while let Some(at) = self.writers.iter().position(&is_done) {
            let mut writer = self.writers.remove(at);
            writer.segment.release_held();
            self.read(&mut writer);
            let token = writer.test.as_ref().map_or(writer.segment.test(), |test| test.token);
            writer.part.tallies = writer.segment.tallies();
            for call in writer.calls.unfinished(writer.segment.tallies()) {
                let call = call.finish(None, self.room, &self.units());
                self.calls.calls.push(call);
            }
            let outliving = writer.process.filter(|&process| token != NO_TEST && is_alive(process));
            let outliving = outliving.map(|process| (process, writer.part.tallies.clone()));
            self.add(token, writer.part);
            if writer.is_damaged {
                self.builder(token).damage = Some(Malformed.to_string());
            } else if writer.segment.has_overflowed() {
                self.builder(token).damage = Some(format!("more than {MAX_TALLIES} sites ran"));
            }
            if let Some((process, read)) = outliving {
                self.outliving.add(process, writer.segment, read);
            }
            let mut unfinished = writer.suspended.into_iter().chain(writer.test);
            if let Some(mut test) = unfinished.next() {
                // The test ends in the work that interrupted it.
                for work in unfinished {
                    let names = &mut test.streams[usize::from(stream::SHARED_WORK)];
                    names.add(format!("{}\n", work.name).as_bytes());
                    self.end_shared_work(work, Some(test.token));
                }
                self.end_test(test, outcome);
            }
        }
    }
}

impl RunWatcher for Collector<'_> {
    /// Under a test framework, the timeout is for each test.
    fn tick(&mut self, clock: Duration) -> Duration {
        self.clock = clock;
        self.adopt_new_segments();
        let mut at = 0;
        while at < self.writers.len() {
            let mut writer = self.writers.remove(at);
            self.read(&mut writer);
            self.writers.insert(at.min(self.writers.len()), writer);
            at += 1;
        }
        if self.last_reaping.elapsed() >= TIME_BETWEEN_REAPINGS {
            self.last_reaping = Instant::now();
            self.retire(ProbedProcess::has_ended, Some(TestOutcome::Crashed));
            self.outliving.settle(|process| !is_alive(process), &self.units());
            let writing: FxHashSet<_> = self.writers.iter().map(|writer| writer.process).collect();
            self.shared_work.retain(|(process, _), _| {
                writing.contains(process) || process.is_some_and(is_alive)
            });
        }
        self.hand_over_calls();
        let tests = self.writers.iter().filter_map(|writer| writer.test.as_ref());
        tests.map(|test| test.began).min().unwrap_or(self.last_test_end)
    }
}

impl Drop for Collector<'_> {
    fn drop(&mut self) {
        // A process that outlives its run may be creating a file; the recording's end clears that.
        let _ = fs::remove_dir_all(&self.folder);
    }
}
