//! Constants that go at the end of a class's pool, so that no index in the class changes.

use rustc_hash::FxHashMap;

use super::bytes::Write;
use super::pool::tag;
use super::{Error, Pool, Result};

pub struct Additions {
    /// The size of the whole pool. It may pass the limit; [`Self::check`] says so.
    pub(super) count: usize,
    pub(super) bytes: Vec<u8>,
    indices: FxHashMap<Vec<u8>, usize>,
    /// Where in `bytes` each integer lies.
    pub(super) integers: Vec<usize>,
}

/// A state to go back to.
#[derive(Clone, Copy)]
pub struct Checkpoint {
    count: usize,
    bytes: usize,
}

impl Additions {
    pub fn to(pool: &Pool) -> Self {
        let indices = FxHashMap::default();
        Self { count: pool.count(), bytes: Vec::new(), indices, integers: Vec::new() }
    }

    pub fn checkpoint(&self) -> Checkpoint {
        Checkpoint { count: self.count, bytes: self.bytes.len() }
    }

    pub fn restore(&mut self, Checkpoint { count, bytes }: Checkpoint) {
        self.count = count;
        self.bytes.truncate(bytes);
        self.indices.retain(|_, index| *index < count);
        self.integers.retain(|&at| at < bytes);
    }

    pub(super) fn check(&self) -> Result<()> {
        u16::try_from(self.count).map(drop).map_err(|_| Error::TooLarge)
    }

    fn push(&mut self, constant: &[u8]) -> usize {
        self.bytes.extend_from_slice(constant);
        self.count += 1;
        self.count - 1
    }

    fn intern(&mut self, constant: Vec<u8>) -> u16 {
        if let Some(&index) = self.indices.get(&constant) {
            return index as u16;
        }
        let index = self.push(&constant);
        self.indices.insert(constant, index);
        index as u16
    }

    fn compound(&mut self, tag: u8, parts: &[u16]) -> u16 {
        let mut constant = vec![tag];
        parts.iter().for_each(|&part| constant.u16(part));
        self.intern(constant)
    }

    pub(super) fn text(&mut self, text: &[u8]) -> u16 {
        let mut constant = vec![tag::UTF8];
        constant.u16(text.len() as u16);
        constant.extend_from_slice(text);
        self.intern(constant)
    }

    pub(super) fn class(&mut self, name: &[u8]) -> u16 {
        let name = self.text(name);
        self.compound(tag::CLASS, &[name])
    }

    pub fn string(&mut self, text: &str) -> u16 {
        let text = self.text(text.as_bytes());
        self.compound(tag::STRING, &[text])
    }

    pub fn method(&mut self, class: &str, name: &str, descriptor: &str) -> u16 {
        let parts = [name, descriptor].map(|text| self.text(text.as_bytes()));
        let parts = [self.class(class.as_bytes()), self.compound(tag::NAME_AND_TYPE, &parts)];
        self.compound(tag::METHOD, &parts)
    }

    /// An integer whose place in the written class is reported, so that it can be changed there.
    pub fn integer(&mut self, value: u32) -> u16 {
        let [a, b, c, d] = value.to_be_bytes();
        self.integers.push(self.bytes.len() + 1);
        self.push(&[tag::INTEGER, a, b, c, d]) as u16
    }
}
