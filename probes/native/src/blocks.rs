//! Where the variables and allocated blocks of C and C++ begin and end, which no pointer tells.

use std::collections::BTreeMap;

use crate::garbage;
use crate::lock::Locked;
use crate::memory::MemoryReader;

/// By start. One stays until another takes its place.
pub static BLOCKS: Locked<BTreeMap<usize, MemoryBlock>> = Locked::new();

#[derive(Clone, Copy)]
pub struct MemoryBlock {
    pub start: usize,
    pub end: usize,
    pub is_on_heap: bool,
    /// Its size as glibc has it, which shows that it is still the same block; or 0.
    header: u64,
}

pub fn add(start: usize, size: usize, is_on_heap: bool) {
    let has_header = is_on_heap && garbage::is_glibcs_allocator() && start % 4096 >= 8;
    let header = if has_header {
        // SAFETY: the word before the block is in the same page.
        unsafe { ((start - 8) as *const u64).read_unaligned() & !7 }
    } else {
        0
    };
    let block = MemoryBlock { start, end: start.saturating_add(size), is_on_heap, header };
    BLOCKS.with(|blocks| {
        while let Some((&other, known)) = blocks.range_mut(..block.end).next_back() {
            if other == start {
                *known = block;
                return Some(());
            } else if known.end <= start {
                break;
            }
            blocks.remove(&other);
        }
        blocks.insert(start, block).map(drop)
    });
}

pub fn around(address: usize, memory: &mut MemoryReader) -> Option<MemoryBlock> {
    let block = BLOCKS.with(|blocks| Some(*blocks.range(..=address).next_back()?.1))?;
    let mut is_current =
        || memory.word(block.start - 8).is_some_and(|word| word & !7 == block.header);
    (address < block.end && (block.header == 0 || is_current())).then_some(block)
}
