//! Writes a method's code with straight pieces of code inserted, and moves all that points into it.

use std::ops::Range;

use super::bytes::{ByteReader, WriteBytes};
use super::frames::{self, FrameType, Frames, StackMapFrame};
use super::opcode::{GOTO_W, JSR_W, TABLESWITCH};
use super::{Bytecode, Error, NewConstants, Op, Result, Snippet};

/// No inserted piece needs more stack than this.
const EXTRA_STACK: usize = 6;
/// Room for one value that a piece sets aside, after the locals that last.
const SCRATCH_LOCALS: usize = 2;

pub struct CodeEdits {
    /// Runs first, and must set every one of the new locals.
    pub prologue: Vec<u8>,
    /// By instruction.
    pub at: Vec<Insertions>,
    pub catch_alls: Vec<CatchAll>,
    /// How many `int` locals follow the method's own.
    pub new_locals: u16,
}

/// In the order in which they run.
#[derive(Clone, Default)]
pub struct Insertions {
    /// Backward jumps skip this.
    pub from_above: Vec<u8>,
    pub on_arrival: Vec<u8>,
    pub before: Vec<u8>,
    /// In place of the instruction's own, with the same operands.
    pub opcode: Option<u8>,
    pub after: Vec<u8>,
}

/// A handler of last resort. Its code must end in a throw.
pub struct CatchAll {
    pub covers: Vec<Range<usize>>,
    pub is_before_super: bool,
    pub code: Vec<u8>,
}

/// Where an instruction and what comes before it lie in the new code.
#[derive(Clone, Copy)]
struct InsertionPoint {
    from_above: usize,
    from_below: usize,
    itself: usize,
}

struct CodeWriter<'e> {
    code: &'e Bytecode<'e>,
    edits: &'e CodeEdits,
    /// By instruction, and one more for their end.
    places: Vec<InsertionPoint>,
}

impl CodeEdits {
    pub fn none(code: &Bytecode) -> Self {
        let at = vec![Insertions::default(); code.len()];
        Self { prologue: Vec::new(), at, catch_alls: Vec::new(), new_locals: 0 }
    }

    pub fn on_return(code: &Bytecode, on_return: &Snippet) -> Self {
        let mut edits = Self::none(code);
        for (index, _) in code.ops().filter(|(_, op)| matches!(op, Op::Return(_))) {
            edits.at[index].before.clone_from(&on_return.0);
        }
        edits
    }

    /// Adds code for each way out of a method that is no constructor.
    pub fn on_exit(code: &Bytecode, on_return: &Snippet, on_throw: Snippet) -> Self {
        let mut edits = Self::on_return(code, on_return);
        let (covers, code) = (std::iter::once(0..code.len()).collect(), on_throw.throw().0);
        edits.catch_alls.push(CatchAll { covers, is_before_super: false, code });
        edits
    }

    /// The body of the new `Code` attribute.
    pub fn apply(&self, code: &Bytecode, additions: &mut NewConstants) -> Result<Vec<u8>> {
        let writer = CodeWriter { code, edits: self, places: self.lay_out(code) };
        let mut out = Vec::new();
        out.short(usize::from(code.max_stack) + EXTRA_STACK)?;
        out.short(usize::from(code.max_locals) + usize::from(self.new_locals) + SCRATCH_LOCALS)?;
        out.sized(&writer.instructions()?);
        writer.handlers(&mut out)?;
        writer.attributes(&mut out, additions)?;
        additions.check().map(|()| out)
    }

    fn lay_out(&self, code: &Bytecode) -> Vec<InsertionPoint> {
        let mut places = Vec::with_capacity(code.len() + 1);
        let mut end = self.prologue.len();
        for (instruction, added) in code.instructions.iter().zip(&self.at) {
            let from_below = end + added.from_above.len();
            let itself = from_below + added.on_arrival.len() + added.before.len();
            places.push(InsertionPoint { from_above: end, from_below, itself });
            end = itself + instruction.span.len() + added.after.len();
            if let Op::Switch { .. } = instruction.op {
                end = end + padding(itself) - padding(instruction.span.start);
            }
        }
        places.push(InsertionPoint { from_above: end, from_below: end, itself: end });
        places
    }
}

/// A switch's table starts at a multiple of four.
fn padding(position: usize) -> usize {
    3 - position % 4
}

impl CodeWriter<'_> {
    fn start_of(&self, index: usize) -> usize {
        self.places[index].from_above
    }

    fn catch_alls(&self) -> impl Iterator<Item = (usize, &CatchAll)> {
        self.edits.catch_alls.iter().scan(self.start_of(self.code.len()), |next, catch_all| {
            Some((std::mem::replace(next, *next + catch_all.code.len()), catch_all))
        })
    }

    fn instructions(&self) -> Result<Vec<u8>> {
        let mut out = self.edits.prologue.clone();
        for (index, added) in self.edits.at.iter().enumerate() {
            for piece in [&added.from_above, &added.on_arrival, &added.before] {
                out.extend_from_slice(piece);
            }
            self.instruction(index, &mut out)?;
            out.extend_from_slice(&added.after);
        }
        self.edits.catch_alls.iter().for_each(|handler| out.extend_from_slice(&handler.code));
        if out.len() > u16::MAX.into() { Err(Error::TooLarge) } else { Ok(out) }
    }

    fn instruction(&self, index: usize, out: &mut Vec<u8>) -> Result<()> {
        let span = self.code.instructions[index].span.clone();
        let (bytes, here) = (&self.code.bytes[span.clone()], out.len());
        let distance = |target: usize| {
            let place = self.places[target];
            (if target > index { place.from_above } else { place.from_below }) as i32 - here as i32
        };
        out.push(self.edits.at[index].opcode.unwrap_or(bytes[0]));
        match self.code.op(index) {
            Op::Goto(to) | Op::Subroutine(to) if matches!(bytes[0], GOTO_W | JSR_W) => {
                out.extend(distance(*to).to_be_bytes());
            }
            // A longer jump would need a frame that only the class hierarchy can give.
            Op::If(.., to) | Op::Goto(to) | Op::Subroutine(to) => {
                out.u16(i16::try_from(distance(*to)).map_err(|_| Error::TooLarge)? as u16);
            }
            Op::Switch { default, cases } => {
                let is_table = bytes[0] == TABLESWITCH;
                out.resize(out.len() + padding(here), 0);
                out.extend(distance(*default).to_be_bytes());
                let bounds_or_count = &bytes[padding(span.start) + 5..];
                out.extend_from_slice(&bounds_or_count[..if is_table { 8 } else { 4 }]);
                for &(key, to) in cases {
                    out.extend((!is_table).then(|| key.to_be_bytes()).into_iter().flatten());
                    out.extend(distance(to).to_be_bytes());
                }
            }
            _ => out.extend_from_slice(&bytes[1..]),
        }
        Ok(())
    }

    fn handlers(&self, out: &mut Vec<u8>) -> Result<()> {
        let own = self.code.handlers.iter();
        let mut all: Vec<_> =
            own.map(|own| (&own.covers, self.start_of(own.start), own.caught)).collect();
        for (start, added) in self.catch_alls() {
            all.extend(added.covers.iter().map(|covers| (covers, start, 0)));
        }
        out.short(all.len())?;
        for (covers, start, caught) in all {
            let [from, to] = [covers.start, covers.end].map(|index| self.start_of(index));
            [from, to, start, caught.into()].into_iter().try_for_each(|field| out.short(field))?;
        }
        Ok(())
    }

    /// The JVM reads no other attribute of code, and positions in the others would be wrong.
    fn attributes(&self, out: &mut Vec<u8>, additions: &mut NewConstants) -> Result<()> {
        let (mut kept, mut frames) = (Vec::new(), Vec::new());
        for attribute in &self.code.attributes {
            let (name, body) = (attribute.name, attribute.body);
            match self.code.class.pool.text(name)? {
                "LineNumberTable" => kept.push((name, self.debug_table(body, false)?)),
                "LocalVariableTable" | "LocalVariableTypeTable" => {
                    kept.push((name, self.debug_table(body, true)?));
                }
                "StackMapTable" => frames = frames::read(body, self.code, additions)?,
                _ => {}
            }
        }
        if self.code.class.has_frames() {
            let frames = self.moved_frames(frames, additions);
            let table = frames::write(&frames, &|index| self.places[index].itself)?;
            kept.push((additions.text(b"StackMapTable"), table));
        }
        out.short(kept.len())?;
        for (name, body) in kept {
            out.u16(name);
            out.sized(&body);
        }
        Ok(())
    }

    fn debug_table(&self, table: &[u8], has_lengths: bool) -> Result<Vec<u8>> {
        // The prologue belongs to the first line, and parameters are in scope there.
        let moved =
            |old: usize| if old == 0 { 0 } else { self.start_of(self.code.index_from(old)) };
        let reader = &mut ByteReader::new(table);
        let mut out = reader.take(2)?.to_vec();
        while !reader.is_done() {
            let start = usize::from(reader.u16()?);
            out.short(moved(start))?;
            if has_lengths {
                out.short(moved(start + usize::from(reader.u16()?)) - moved(start))?;
            }
            out.extend_from_slice(reader.take(if has_lengths { 6 } else { 2 })?);
        }
        Ok(out)
    }

    fn moved_frames(&self, frames: Frames, additions: &mut NewConstants) -> Frames {
        let mut moved = Vec::new();
        for frame in frames {
            let InsertionPoint { from_above, from_below, .. } = self.places[frame.at];
            let above = || StackMapFrame { at: from_above, ..frame.clone() };
            moved.extend((from_above < from_below).then(above));
            moved.push(StackMapFrame { at: from_below, ..frame });
        }
        for (at, catch_all) in self.catch_alls() {
            let locals =
                Vec::from_iter(catch_all.is_before_super.then_some(FrameType::UNINITIALISED_THIS));
            let stack = vec![FrameType::Class(additions.class(b"java/lang/Throwable"))];
            moved.push(StackMapFrame { at, locals, stack });
        }
        for StackMapFrame { locals, .. } in &mut moved {
            let used: usize = locals.iter().map(|item| item.size()).sum();
            let unused = usize::from(self.code.max_locals).saturating_sub(used);
            locals.extend(std::iter::repeat_n(FrameType::UNUSED, unused));
            locals.extend(std::iter::repeat_n(FrameType::INT, self.edits.new_locals.into()));
        }
        moved
    }
}
