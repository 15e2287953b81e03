//! Assembles the short pieces of code that are inserted.

use super::opcode::*;
use super::{NewConstants, Type};

#[derive(Default)]
pub struct Snippet(pub Vec<u8>);

impl Snippet {
    pub fn op(mut self, opcode: u8) -> Self {
        self.0.push(opcode);
        self
    }

    fn op_with(self, opcode: u8, operand: u16) -> Self {
        let [high, low] = operand.to_be_bytes();
        self.op(opcode).op(high).op(low)
    }

    fn on_local(self, (for_int, for_int_0): (u8, u8), kind: Type, local: u16) -> Self {
        let kinds = [Type::Int, Type::Long, Type::Float, Type::Double];
        let nth =
            kinds.iter().position(|&known| known == kind.on_stack()).unwrap_or(kinds.len()) as u8;
        match u8::try_from(local) {
            Ok(local @ ..4) => self.op(for_int_0 + 4 * nth + local),
            Ok(local) => self.op(for_int + nth).op(local),
            Err(_) => self.op(WIDE).op_with(for_int + nth, local),
        }
    }

    pub fn load(self, kind: Type, local: u16) -> Self {
        self.on_local((ILOAD, ILOAD_0), kind, local)
    }

    pub fn store(self, kind: Type, local: u16) -> Self {
        self.on_local((ISTORE, ISTORE_0), kind, local)
    }

    pub fn increment(self, local: u16, step: i16) -> Self {
        let [high, low] = step.to_be_bytes();
        self.op(WIDE).op_with(IINC, local).op(high).op(low)
    }

    pub fn null(self) -> Self {
        self.op(ACONST_NULL)
    }

    pub fn number(self, number: u8) -> Self {
        if number <= 5 { self.op(ICONST_0 + number) } else { self.op(BIPUSH).op(number) }
    }

    pub fn constant(self, constant: u16) -> Self {
        self.op_with(LDC_W, constant)
    }

    pub fn invoke(self, method: u16) -> Self {
        self.op_with(INVOKESTATIC, method)
    }

    pub fn throw(self) -> Self {
        self.op(ATHROW)
    }

    pub fn copy(self, kind: Type) -> Self {
        self.op(if kind.size() == 2 { DUP2 } else { DUP })
    }

    /// Objects never pass through a local, since the JVM would name it in a null pointer's message.
    pub fn copy_pair(self, kind: Type, scratch: u16) -> Self {
        match kind.size() {
            1 => self.op(DUP2),
            _ => self.store(kind, scratch).op(DUP2).load(kind, scratch).op(DUP2_X2),
        }
    }

    /// Makes the value on top an object.
    pub fn boxed(self, kind: Type, additions: &mut NewConstants) -> Self {
        let (primitive, class) = match kind {
            Type::Bool => ('Z', "java/lang/Boolean"),
            Type::Char => ('C', "java/lang/Character"),
            Type::Int => ('I', "java/lang/Integer"),
            Type::Long => ('J', "java/lang/Long"),
            Type::Float => ('F', "java/lang/Float"),
            Type::Double => ('D', "java/lang/Double"),
            Type::Object | Type::Bools => return self,
        };
        self.invoke(additions.method(class, "valueOf", &format!("({primitive})L{class};")))
    }

    /// Makes the value on top a long, a double or an object.
    pub fn widen(self, kind: Type) -> Self {
        match kind.on_stack() {
            Type::Int => self.op(I2L),
            Type::Float => self.op(F2D),
            _ => self,
        }
    }
}
