//! Reads the program's memory through pointers that may be bad.

use std::ops::Range;

use crate::{garbage, system};

/// Memory is copied in aligned lines, none of which crosses a page.
const LINE: usize = 512;
const LINES: usize = 16;
/// The kernel maps nothing else this close below the main thread's stack.
const MAIN_STACK_BYTES: usize = 64 << 20;
/// A C string's length is counted no further.
pub const LONGEST_TEXT: usize = 4096;

/// Caches what it has copied until `forget`, which must come before the program runs again.
pub struct MemoryReader {
    process: u32,
    /// Memory that is known to be there.
    trusted: Range<usize>,
    /// The part of the main thread's stack that is in use, if that thread is reading.
    stack: Range<usize>,
    /// False if that memory is a copy of a register, of which no sanitizer knows.
    is_the_programs: bool,
    /// Each line's address, or 0.
    addresses: [usize; LINES],
    lines: Vec<[u8; LINE]>,
    next: usize,
}

impl Default for MemoryReader {
    fn default() -> Self {
        let (process, addresses, lines) = (std::process::id(), [0; LINES], vec![[0; LINE]; LINES]);
        Self {
            process,
            trusted: 0..0,
            stack: 0..0,
            is_the_programs: true,
            addresses,
            lines,
            next: 0,
        }
    }
}

impl MemoryReader {
    pub fn forget(&mut self, trusted: Range<usize>, is_the_programs: bool) {
        (self.trusted, self.is_the_programs, self.addresses) =
            (trusted, is_the_programs, [0; LINES]);
        let (here, end) = ((&raw const is_the_programs).addr(), system::__libc_stack_end);
        self.stack = if end.wrapping_sub(here) < MAIN_STACK_BYTES { here..end } else { 0..0 };
    }

    /// Some of the bytes from an address on.
    fn piece(&mut self, address: usize) -> Option<&[u8]> {
        if let Some(known) =
            [&self.trusted, &self.stack].into_iter().find(|known| known.contains(&address))
        {
            // SAFETY: a probe has vouched for this range, or the running calls have their frames in it.
            return Some(unsafe {
                std::slice::from_raw_parts(address as *const u8, known.end - address)
            });
        }
        let start = Some(address / LINE * LINE).filter(|&start| start >= 4096)?;
        let line = self.addresses.iter().position(|&known| known == start).or_else(|| {
            self.next = (self.next + 1) % LINES;
            let is_there = system::copy_from(self.process, start, &mut self.lines[self.next]);
            self.addresses[self.next] = if is_there { start } else { 0 };
            is_there.then_some(self.next)
        })?;
        Some(&self.lines[line][address - start..])
    }

    #[inline]
    pub fn read(&mut self, mut address: usize, mut into: &mut [u8]) -> Option<()> {
        while !into.is_empty() {
            let piece = self.piece(address)?;
            let (now, later) = into.split_at_mut(piece.len().min(into.len()));
            now.copy_from_slice(&piece[..now.len()]);
            (address, into) = (address + now.len(), later);
        }
        Some(())
    }

    pub fn word(&mut self, address: usize) -> Option<u64> {
        let mut bytes = [0; 8];
        self.read(address, &mut bytes).map(|()| u64::from_le_bytes(bytes))
    }

    /// Up to 16 bytes, whatever they hold.
    pub fn number(&mut self, address: usize, size: usize) -> Option<u128> {
        let mut bytes = [0; 16];
        self.read(address, bytes.get_mut(..size)?).map(|()| u128::from_le_bytes(bytes))
    }

    /// The aligned word around an address, if that holds an address.
    fn address_around(&mut self, address: usize) -> Option<u64> {
        self.word(address / 8 * 8).filter(|&word| garbage::holds_an_address(word))
    }

    /// A number of up to 16 bytes, without a sign. None if it is garbage. Only the upper half of a
    /// word shows an address, and that may be mere padding unless the number or `a_neighbour` has it.
    pub fn scalar(&mut self, address: usize, size: usize, a_neighbour: bool) -> Option<u128> {
        let number = self.number(address, size)?;
        let mut is_unset =
            |address: usize| self.piece(address).is_some_and(|piece| piece[0] == garbage::UNSET);
        // One byte has the pattern by chance too often.
        let is_unset = number.to_le_bytes()[..size].iter().all(|&byte| byte == garbage::UNSET)
            && (size > 1 || is_unset(address - 1) || is_unset(address + 1));
        let may_show_an_address = (a_neighbour || address % 8 + size > 4) && address % 8 < 6;
        let is_garbage = is_unset
            || match size {
                8.. => garbage::is_garbage(number as u64),
                _ => may_show_an_address && self.address_around(address).is_some(),
            };
        let is_a_copy = !self.is_the_programs && self.trusted.contains(&address);
        (!is_garbage && (is_a_copy || !garbage::is_known_bad(address, size))).then_some(number)
    }

    /// Appends the bytes up to a NUL, to garbage or to `most`. None if there is only garbage.
    pub fn text(&mut self, start: usize, most: usize, into: &mut Vec<u8>) -> Option<()> {
        for address in start..start.saturating_add(most) {
            // A short text may have been written over the start of an address.
            let runs_into = |word: u64| {
                !word.to_le_bytes()[..5].iter().skip(address % 8).any(|&byte| byte == 0)
            };
            let is_cut = (address == start || address.is_multiple_of(8))
                && (self.address_around(address).is_some_and(runs_into)
                    || garbage::is_known_bad(address, 1));
            match self.piece(address).map(|piece| piece[0]).filter(|_| !is_cut) {
                Some(0) => break,
                None | Some(garbage::UNSET) => return (address > start).then_some(()),
                Some(byte) => into.push(byte),
            }
        }
        Some(())
    }
}
