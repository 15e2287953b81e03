//! Decodes a method's instructions.

use std::ops::Range;

use super::bytes::ByteReader;
use super::opcode::{GOTO_W, IINC, ILOAD, ILOAD_0, ISTORE, ISTORE_0, JSR_W, POP, SWAP, WIDE};
use super::opcode::{LOOKUPSWITCH, TABLESWITCH};
use super::{Error, Result, Type};

/// In the order that families of opcodes list them.
const TYPES: [Type; 8] = {
    use Type::*;
    [Int, Long, Float, Double, Object, Int, Char, Int]
};

pub struct DecodedOp {
    /// Where its bytes lie in the code.
    pub span: Range<usize>,
    pub op: Op,
}

/// A target is an instruction's index, and a `u16` alone is a local or a constant.
#[derive(Debug)]
pub enum Op {
    Nothing,
    Null,
    Number(Type, i32),
    Constant(u16),
    Load(Type, u16),
    Store(Type, u16),
    Increment(u16, i16),
    LoadElement(Type),
    StoreElement(Type),
    Shuffle(u8), // A `pop`, `dup` or `swap`, by its opcode.
    Arithmetic(Type, &'static str),
    Negate(Type),
    Convert(Type, Option<&'static str>), // To a type. A narrowing one has the name of its cast.
    Compare { kind: Type, is_nan_greater: bool }, // Leaves the sign of a difference.
    If(JumpOperands, CompareOp, usize),
    Goto(usize),
    Subroutine(usize),
    EndSubroutine,
    Switch { default: usize, cases: Vec<(i32, usize)> },
    Return(Option<Type>),
    GetField { member: u16, is_static: bool },
    PutField { member: u16, is_static: bool },
    Invoke { member: u16, has_receiver: bool },
    New(u16),
    NewArray { dimensions: u8 },
    ArrayLength,
    Throw,
    Cast,
    InstanceOf(u16),
    Lock,
    Unlock,
}

/// What a conditional jump compares.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum JumpOperands {
    IntAndZero,
    Ints,
    Objects,
    ObjectAndNull,
}

/// In the order of the opcodes. The probes' Java side knows these numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CompareOp {
    Equal,
    Unequal,
    Less,
    AtLeast,
    Greater,
    AtMost,
}

impl CompareOp {
    pub const ALL: [Self; 6] =
        [Self::Equal, Self::Unequal, Self::Less, Self::AtLeast, Self::Greater, Self::AtMost];

    pub fn opposite(self) -> Self {
        Self::ALL[self as usize ^ 1]
    }

    pub fn symbol(self) -> &'static str {
        ["==", "!=", "<", ">=", ">", "<="][self as usize]
    }
}

impl Op {
    pub fn targets(&self) -> impl Iterator<Item = usize> {
        let (first, cases) = match self {
            Self::If(.., to) | Self::Goto(to) | Self::Subroutine(to) => (Some(*to), &[][..]),
            Self::Switch { default, cases } => (Some(*default), &cases[..]),
            _ => (None, &[][..]),
        };
        first.into_iter().chain(cases.iter().map(|case| case.1))
    }

    /// The constant of the field or method that it refers to.
    pub fn member(&self) -> Option<u16> {
        use Op::*;
        match *self {
            Invoke { member, .. } | GetField { member, .. } | PutField { member, .. } => {
                Some(member)
            }
            _ => None,
        }
    }

    pub fn falls_through(&self) -> bool {
        use Op::*;
        !matches!(self, Goto(_) | EndSubroutine | Switch { .. } | Return(_) | Throw)
    }
}

pub fn decode(code: &[u8]) -> Result<Vec<DecodedOp>> {
    let (reader, mut instructions) = (&mut ByteReader::new(code), Vec::new());
    while !reader.is_done() {
        let start = reader.at;
        let op = read_op(reader)?;
        instructions.push(DecodedOp { span: start..reader.at, op });
    }
    let starts: Vec<_> = instructions.iter().map(|instruction| instruction.span.start).collect();
    let resolve = |target: &mut usize| {
        starts.binary_search(target).map(|index| *target = index).map_err(|_| Error::Malformed)
    };
    for instruction in &mut instructions {
        match &mut instruction.op {
            Op::If(.., to) | Op::Goto(to) | Op::Subroutine(to) => resolve(to)?,
            Op::Switch { default, cases } => {
                resolve(default)?;
                cases.iter_mut().try_for_each(|case| resolve(&mut case.1))?;
            }
            _ => {}
        }
    }
    Ok(instructions)
}

/// Its targets are still positions in the code.
fn read_op(reader: &mut ByteReader) -> Result<Op> {
    let start = reader.at;
    let near =
        |reader: &mut ByteReader| Ok(start.wrapping_add_signed((reader.u16()? as i16).into()));
    let opcode = reader.u8()?;
    let nth = |first: u8| usize::from(opcode - first);
    let mut jump =
        |operands, first| Ok(Op::If(operands, CompareOp::ALL[nth(first)], near(reader)?));
    Ok(match opcode {
        153..=158 => jump(JumpOperands::IntAndZero, 153)?,
        159..=164 => jump(JumpOperands::Ints, 159)?,
        165..=166 => jump(JumpOperands::Objects, 165)?,
        198..=199 => jump(JumpOperands::ObjectAndNull, 198)?,
        167 => Op::Goto(near(reader)?),
        168 => Op::Subroutine(near(reader)?),
        GOTO_W => Op::Goto(far(reader, start)?),
        JSR_W => Op::Subroutine(far(reader, start)?),
        TABLESWITCH | LOOKUPSWITCH => read_switch(reader, start, opcode == TABLESWITCH)?,
        0 => Op::Nothing,
        1 => Op::Null,
        2..=8 => Op::Number(Type::Int, i32::from(opcode) - 3),
        9..=10 => Op::Number(Type::Long, nth(9) as i32),
        11..=13 => Op::Number(Type::Float, nth(11) as i32),
        14..=15 => Op::Number(Type::Double, nth(14) as i32),
        16 => Op::Number(Type::Int, (reader.u8()? as i8).into()),
        17 => Op::Number(Type::Int, (reader.u16()? as i16).into()),
        18 => Op::Constant(reader.u8()?.into()),
        19..=20 => Op::Constant(reader.u16()?),
        ILOAD..=25 | ISTORE..=58 | 169 => on_local(opcode, reader.u8()?.into())?,
        IINC => Op::Increment(reader.u8()?.into(), (reader.u8()? as i8).into()),
        WIDE => match reader.u8()? {
            IINC => Op::Increment(reader.u16()?, reader.u16()? as i16),
            opcode => on_local(opcode, reader.u16()?)?,
        },
        ILOAD_0..=45 => Op::Load(TYPES[nth(ILOAD_0) / 4], nth(ILOAD_0) as u16 % 4),
        ISTORE_0..=78 => Op::Store(TYPES[nth(ISTORE_0) / 4], nth(ISTORE_0) as u16 % 4),
        46..=53 => Op::LoadElement(TYPES[nth(46)]),
        79..=86 => Op::StoreElement(TYPES[nth(79)]),
        POP..=SWAP => Op::Shuffle(opcode),
        96..=115 => Op::Arithmetic(TYPES[nth(96) % 4], ["+", "-", "*", "/", "%"][nth(96) / 4]),
        116..=119 => Op::Negate(TYPES[nth(116)]),
        120..=131 => {
            Op::Arithmetic(TYPES[nth(120) % 2], ["<<", ">>", ">>>", "&", "|", "^"][nth(120) / 2])
        }
        133 => Op::Convert(Type::Long, None),
        134 | 137 => Op::Convert(Type::Float, None),
        135 | 138 | 141 => Op::Convert(Type::Double, None),
        136 | 139 | 142 => Op::Convert(Type::Int, Some("int")),
        140 | 143 => Op::Convert(Type::Long, Some("long")),
        144 => Op::Convert(Type::Float, Some("float")),
        145 => Op::Convert(Type::Int, Some("byte")),
        146 => Op::Convert(Type::Char, Some("char")),
        147 => Op::Convert(Type::Int, Some("short")),
        148 => Op::Compare { kind: Type::Long, is_nan_greater: false },
        149..=152 => Op::Compare { kind: TYPES[2 + nth(149) / 2], is_nan_greater: opcode % 2 == 0 },
        172..=176 => Op::Return(Some(TYPES[nth(172)])),
        177 => Op::Return(None),
        178 | 180 => Op::GetField { member: reader.u16()?, is_static: opcode == 178 },
        179 | 181 => Op::PutField { member: reader.u16()?, is_static: opcode == 179 },
        182..=186 => {
            let member = reader.u16()?;
            reader.take(if opcode >= 185 { 2 } else { 0 })?;
            Op::Invoke { member, has_receiver: !matches!(opcode, 184 | 186) }
        }
        187 => Op::New(reader.u16()?),
        188..=189 => reader.take(1 + nth(188)).map(|_| Op::NewArray { dimensions: 1 })?,
        197 => Op::NewArray { dimensions: reader.take(3)?[2] },
        190 => Op::ArrayLength,
        191 => Op::Throw,
        192 => reader.u16().map(|_| Op::Cast)?,
        193 => Op::InstanceOf(reader.u16()?),
        194 => Op::Lock,
        195 => Op::Unlock,
        202.. => return Err(Error::Malformed),
    })
}

fn on_local(opcode: u8, local: u16) -> Result<Op> {
    match opcode {
        ILOAD..=25 => Ok(Op::Load(TYPES[usize::from(opcode - ILOAD)], local)),
        ISTORE..=58 => Ok(Op::Store(TYPES[usize::from(opcode - ISTORE)], local)),
        169 => Ok(Op::EndSubroutine),
        _ => Err(Error::Malformed),
    }
}

fn far(reader: &mut ByteReader, start: usize) -> Result<usize> {
    Ok(start.wrapping_add_signed(reader.i32()? as isize))
}

fn read_switch(reader: &mut ByteReader, start: usize, is_table: bool) -> Result<Op> {
    reader.take(3 - start % 4)?;
    let default = far(reader, start)?;
    let cases: Result<_> = if is_table {
        (reader.i32()?..=reader.i32()?).map(|key| Ok((key, far(reader, start)?))).collect()
    } else {
        (0..reader.i32()?).map(|_| Ok((reader.i32()?, far(reader, start)?))).collect()
    };
    Ok(Op::Switch { default, cases: cases? })
}
