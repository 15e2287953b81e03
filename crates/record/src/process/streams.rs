//! Captures stdout and stderr in bounded memory.

use std::fs::File;
use std::io::{self, Read, Write};
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::path::Path;

use runsayer_trace::{Digest, Output};
use xxhash_rust::xxh3::Xxh3;

/// An endless writer must not keep the supervisor from its clock.
const MOST_BYTES_AT_ONCE: u64 = 1 << 20;

/// Keeps what is written to it, or the start of too much, and hashes all of it.
#[derive(Clone, Default)]
pub struct OutputCapture {
    start: Vec<u8>,
    length: u64,
    hasher: Xxh3,
    /// In the place of [`Output::WHOLE_LIMIT`].
    limit: Option<usize>,
}

impl OutputCapture {
    pub fn up_to(limit: usize) -> Self {
        Self { limit: Some(limit), ..Self::default() }
    }

    pub fn of_file(path: &Path, limit: usize) -> io::Result<Output> {
        let (mut capture, mut file) = (Self::up_to(limit), File::open(path)?);
        capture.start.reserve_exact(limit.min(file.metadata()?.len() as usize));
        io::copy(&mut file, &mut capture)?;
        Ok(capture.output())
    }

    pub fn add(&mut self, bytes: &[u8]) {
        self.length += bytes.len() as u64;
        let is_whole = self.length <= self.limit.unwrap_or(Output::WHOLE_LIMIT) as u64;
        let limit = if is_whole { usize::MAX } else { Output::LIMIT };
        if self.start.len() > limit {
            self.start = self.start[..limit].to_vec();
        }
        self.start.extend_from_slice(&bytes[..bytes.len().min(limit - self.start.len())]);
        self.hasher.update(bytes);
    }

    pub fn output(self) -> Output {
        Output { start: self.start, length: self.length, digest: Digest(self.hasher.digest()) }
    }
}

impl Write for OutputCapture {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.add(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Stdout and stderr, in that order.
pub struct OutputStreams {
    /// None once every writer has closed it.
    pipes: [Option<File>; 2],
    pub captured: [OutputCapture; 2],
}

impl OutputStreams {
    pub fn new(pipes: [OwnedFd; 2], captured: [OutputCapture; 2]) -> io::Result<Self> {
        for pipe in &pipes {
            rustix::io::ioctl_fionbio(pipe, true)?;
        }
        Ok(Self { pipes: pipes.map(|pipe| Some(pipe.into())), captured })
    }

    pub fn open_pipes(&self) -> impl Iterator<Item = BorrowedFd<'_>> {
        self.pipes.iter().flatten().map(File::as_fd)
    }

    /// Reads what has arrived, without waiting.
    pub fn read(&mut self) {
        for (slot, captured) in self.pipes.iter_mut().zip(&mut self.captured) {
            let Some(pipe) = slot else { continue };
            match io::copy(&mut pipe.take(MOST_BYTES_AT_ONCE), captured) {
                Ok(MOST_BYTES_AT_ONCE) => {}
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => {}
                _ => *slot = None,
            }
        }
    }

    /// The same pipes with nothing captured, for the next run of a process that lives on.
    pub fn renewed(&self) -> io::Result<Self> {
        let [stdout, stderr] = self.pipes.each_ref().map(|pipe| pipe.as_ref().map(File::try_clone));
        Ok(Self { pipes: [stdout.transpose()?, stderr.transpose()?], captured: Default::default() })
    }

    pub fn outputs(self) -> [Output; 2] {
        let [stdout, stderr] = self.captured.map(OutputCapture::output);
        [stdout, stderr.abridged()]
    }
}
