//! Finds the entries of the standard libraries' collections that are not one array.

use crate::abi::{Field, Form, Shape};
use crate::memory::MemoryReader;
use crate::reading::at;

/// More would not fit into a value.
const MOST_ENTRIES: usize = 8 << 20;
const DEEPEST_B_TREE: usize = 32;
/// The bytes in a block of a deque.
const DEQUE_BLOCK: usize = 512;
/// Where a node of a red-black tree has its children.
const LEFT: usize = 16;
const RIGHT: usize = 24;

/// The addresses of a key or an item, and of a map's value.
pub type Entry = [usize; 2];

/// In the order of iteration. None if the collection is damaged.
pub fn entries(
    shape: &Shape,
    shapes: &[Shape],
    address: usize,
    memory: &mut MemoryReader,
) -> Option<Vec<Entry>> {
    let [key, value, length, start, more @ ..] = &shape.fields[..] else { return None };
    let size_of = |shape: u32| Some(shapes.get(shape as usize)?.size as usize);
    let sizes = [size_of(key.shape)?, size_of(value.shape)?];
    let mut walk = CollectionWalk { memory, halves: [key, value], sizes, entries: Vec::new() };
    if shape.form == Form::Blocks {
        walk.deque(at(address, start), at(address, length))?;
        return Some(walk.entries);
    }
    let mut word = |field: &Field| walk.word(at(address, field));
    let length = word(length).filter(|&length| length <= MOST_ENTRIES)?;
    if length == 0 {
        return Some(Vec::new());
    }
    let (first, other) = (word(start)?, more.first().map_or(Some(0), &mut word)?);
    match (shape.form, more) {
        // The header has the root just before the leftmost node.
        (Form::Tree, _) => walk.tree(at(address, start) - 8, length)?,
        (Form::Chain, _) => (0..length)
            .try_fold(first, |node, _| walk.add(node).and_then(|()| walk.word(node)))
            .map(drop)?,
        (Form::Table, _) => {
            let size = size_of(shape.item)?;
            for bucket in 0..=other.min(8 * MOST_ENTRIES) {
                if walk.memory.number(first.checked_add(bucket)?, 1)? < 0x80 {
                    walk.add(first.checked_sub((bucket + 1) * size)?)?;
                }
            }
        }
        (Form::Ring, [_, capacity]) => {
            let capacity = word(capacity)?.max(1);
            let place = |index: usize| {
                first.wrapping_add((other.wrapping_add(index) % capacity).wrapping_mul(sizes[0]))
            };
            (0..length).try_for_each(|index| walk.add(place(index)))?;
        }
        (Form::BTree, [_, count, edges]) if other < DEEPEST_B_TREE => {
            walk.b_tree(first, other, [count, edges])?
        }
        _ => return None,
    }
    (walk.entries.len() == length).then_some(walk.entries)
}

struct CollectionWalk<'w> {
    memory: &'w mut MemoryReader,
    /// The key and the value, and their sizes.
    halves: [&'w Field; 2],
    sizes: [usize; 2],
    entries: Vec<Entry>,
}

impl CollectionWalk<'_> {
    fn word(&mut self, address: usize) -> Option<usize> {
        Some(self.memory.word(address)? as usize)
    }

    fn add(&mut self, node: usize) -> Option<()> {
        self.add_from_arrays(node, 0)
    }

    fn add_from_arrays(&mut self, node: usize, index: usize) -> Option<()> {
        let place =
            |half: usize| at(node, self.halves[half]).wrapping_add(index * self.sizes[half]);
        let entry = [place(0), place(1)];
        (self.entries.len() < MOST_ENTRIES).then(|| self.entries.push(entry))
    }

    fn tree(&mut self, root: usize, length: usize) -> Option<()> {
        let (mut node, mut above) = (self.word(root)?, Vec::new());
        while self.entries.len() < length {
            while node != 0 && above.len() <= length {
                above.push(node);
                node = self.word(node.wrapping_add(LEFT))?;
            }
            let next = above.pop()?;
            self.add(next)?;
            node = self.word(next.wrapping_add(RIGHT))?;
        }
        Some(())
    }

    fn b_tree(
        &mut self,
        node: usize,
        height: usize,
        fields @ [count, edges]: [&Field; 2],
    ) -> Option<()> {
        let count = self.memory.number(at(node, count), 2)? as usize;
        for index in 0..=count {
            if height > 0 {
                let child = self.word(at(node, edges).wrapping_add(index * 8))?;
                self.b_tree(child, height - 1, fields)?;
            }
            if index < count {
                self.add_from_arrays(node, index)?;
            }
        }
        Some(())
    }

    /// An iterator has its item, the start and the end of its block, and that block's slot.
    fn deque(&mut self, start: usize, finish: usize) -> Option<()> {
        let size = self.sizes[0].max(1);
        let (mut item, mut end, mut slot) =
            (self.word(start)?, self.word(start + 16)?, self.word(start + 24)?);
        let last = self.word(finish)?;
        while item != last {
            self.add(item)?;
            item = item.wrapping_add(size);
            if item == end {
                slot = slot.wrapping_add(8);
                item = self.word(slot)?;
                end = item.wrapping_add((DEQUE_BLOCK / size).max(1) * size);
            }
        }
        Some(())
    }
}
