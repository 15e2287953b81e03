//! Edits of an input that is not text.

use fastrand::Rng;

use crate::splice::{Edit, Splice};

const EDGES: [u8; 6] = [0, 1, 0x10, 0x7f, 0x80, 0xff];
const LONGEST_BLOCK: usize = 32;

pub(crate) fn edit(input: &[u8], donor: &[u8], random: &mut Rng) -> Option<Edit> {
    let at = random.choice(0..input.len())?;
    let length = if random.bool() { 1 << random.u8(..3) } else { random.usize(1..=LONGEST_BLOCK) };
    let block = at..input.len().min(at + length);
    let byte = |way, new: u8| (way, Splice::new(at..at + 1, [new]));
    Some(match random.u8(..10) {
        0 | 1 => byte("bit", input[at] ^ 1 << random.u8(..8)),
        2 | 3 => byte("step", input[at].wrapping_add_signed(random.i8(-4..=4))),
        4 => byte("edge", *random.choice(&EDGES)?),
        5 => byte("any byte", random.u8(..)),
        6 => {
            ("fill a block", Splice::new(block.clone(), vec![*random.choice(&EDGES)?; block.len()]))
        }
        7 => ("drop a block", Splice::removal(block)),
        8 => ("repeat a block", Splice::insertion(at, &input[block])),
        // Binary formats keep a field at one offset.
        _ => ("known block", Splice::new(block.clone(), donor.get(block)?)),
    })
}
