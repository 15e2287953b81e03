//! The big-endian numbers and counted lists that a class file is made of.

use super::{Error, Result};

pub struct ByteReader<'a> {
    bytes: &'a [u8],
    pub at: usize,
}

impl<'a> ByteReader<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, at: 0 }
    }

    pub fn is_done(&self) -> bool {
        self.at == self.bytes.len()
    }

    pub fn take(&mut self, length: usize) -> Result<&'a [u8]> {
        let taken = self.bytes[self.at..].get(..length).ok_or(Error::Malformed)?;
        self.at += length;
        Ok(taken)
    }

    pub fn array<const N: usize>(&mut self) -> Result<[u8; N]> {
        self.take(N)?.try_into().map_err(|_| Error::Malformed)
    }

    pub fn u8(&mut self) -> Result<u8> {
        self.array().map(u8::from_be_bytes)
    }

    pub fn u16(&mut self) -> Result<u16> {
        self.array().map(u16::from_be_bytes)
    }

    pub fn i32(&mut self) -> Result<i32> {
        self.array().map(i32::from_be_bytes)
    }

    /// Bytes after their 32-bit length.
    pub fn sized(&mut self) -> Result<&'a [u8]> {
        let length = self.array().map(u32::from_be_bytes)?;
        self.take(length as usize)
    }

    /// Items after their 16-bit count.
    pub fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        (0..self.u16()?).map(|_| item(self)).collect()
    }
}

pub trait WriteBytes {
    fn u16(&mut self, number: u16);
    /// A count or position, which must fit in 16 bits.
    fn short(&mut self, number: usize) -> Result<()>;
    fn sized(&mut self, bytes: &[u8]);
}

impl WriteBytes for Vec<u8> {
    fn u16(&mut self, number: u16) {
        self.extend(number.to_be_bytes());
    }

    fn short(&mut self, number: usize) -> Result<()> {
        u16::try_from(number).map(|number| self.u16(number)).map_err(|_| Error::TooLarge)
    }

    fn sized(&mut self, bytes: &[u8]) {
        self.extend((bytes.len() as u32).to_be_bytes());
        self.extend_from_slice(bytes);
    }
}
