//! A method's `Code` attribute, with its positions turned into instruction indices.

use std::ops::Range;

use super::bytes::Reader;
use super::class::Attribute;
use super::instruction::{Instruction, decode};
use super::{Class, Error, Method, Op, Result, Signature, Type, opcode, source_names};

pub struct Code<'c> {
    pub class: &'c Class<'c>,
    pub method: &'c Method<'c>,
    pub signature: Signature,
    pub(super) max_stack: u16,
    pub max_locals: u16,
    pub(super) bytes: &'c [u8],
    pub(super) instructions: Vec<Instruction>,
    pub handlers: Vec<Handler>,
    pub(super) attributes: Vec<Attribute<'c>>,
    /// By instruction; 0 where the class does not say.
    pub lines: Vec<u32>,
    variables: Vec<Variable<'c>>,
    /// By instruction, where the names are the source's. `variables` then has only the parameters.
    accessed: Vec<Option<Variable<'c>>>,
}

pub struct Handler {
    pub covers: Range<usize>,
    pub start: usize,
    pub(super) caught: u16,
}

#[derive(Clone)]
pub struct Variable<'c> {
    pub name: &'c str,
    pub kind: Type,
    local: u16,
    /// Positions in the code.
    scope: Range<usize>,
}

impl<'c> Code<'c> {
    /// None for an abstract or native method.
    pub fn of(class: &'c Class<'c>, method: &'c Method<'c>) -> Result<Option<Self>> {
        let Some(attribute) = &method.code else { return Ok(None) };
        let reader = &mut Reader::new(attribute.body);
        let (max_stack, max_locals, bytes) = (reader.u16()?, reader.u16()?, reader.sized()?);
        u16::try_from(bytes.len()).map_err(|_| Error::Malformed)?;
        let instructions = decode(bytes)?;
        if instructions.last().is_none_or(|last| last.op.falls_through()) {
            return Err(Error::Malformed);
        }
        let mut code = Self {
            class,
            method,
            signature: Signature::of(&method.descriptor)?,
            max_stack,
            max_locals,
            bytes,
            lines: vec![0; instructions.len()],
            instructions,
            handlers: Vec::new(),
            attributes: Vec::new(),
            variables: Vec::new(),
            accessed: Vec::new(),
        };
        code.handlers = reader.list(|reader| code.read_handler(reader))?;
        for attribute in reader.list(Attribute::read)? {
            let reader = &mut Reader::new(attribute.body);
            match class.pool.text(attribute.name)? {
                "LineNumberTable" => reader.list(|reader| code.read_line(reader)).map(drop)?,
                "LocalVariableTable" => {
                    reader.list(|reader| code.read_variable(reader)).map(drop)?
                }
                _ => {}
            }
            code.attributes.push(attribute);
        }
        for index in 1..code.lines.len() {
            if code.lines[index] == 0 {
                code.lines[index] = code.lines[index - 1];
            }
        }
        if let Some(names) = class.recompiled().and_then(|twin| source_names::of(&code, twin)) {
            (code.variables, code.accessed) = (names.parameters, names.accessed);
        }
        Ok(Some(code))
    }

    fn read_handler(&self, reader: &mut Reader) -> Result<Handler> {
        let mut index = || self.index_at(reader.u16()?.into());
        let (covers, start) = (index()?..index()?, index()?);
        if covers.is_empty() || start == self.len() {
            return Err(Error::Malformed);
        }
        Ok(Handler { covers, start, caught: reader.u16()? })
    }

    fn read_line(&mut self, reader: &mut Reader) -> Result<()> {
        let (index, line) = (self.index_from(reader.u16()?.into()), reader.u16()?);
        if let Some(known) = self.lines.get_mut(index) {
            *known = self.class.inlined_lines.origin(line.into());
        }
        Ok(())
    }

    fn read_variable(&mut self, reader: &mut Reader) -> Result<()> {
        let pool = &self.class.pool;
        let (start, length) = (usize::from(reader.u16()?), usize::from(reader.u16()?));
        let (name, kind) = (pool.text(reader.u16()?)?, Type::of(pool.text(reader.u16()?)?));
        let (local, scope) = (reader.u16()?, start..start + length);
        // Kotlin marks inlined code with variables of its own, and inlined variables with a suffix.
        if !name.starts_with("$i$") && !name.ends_with('$') {
            self.variables.push(Variable {
                name: name.trim_end_matches("$iv"),
                kind,
                local,
                scope,
            });
        }
        Ok(())
    }

    /// The first instruction at or after a position; past the last, their number.
    pub(super) fn index_from(&self, position: usize) -> usize {
        self.instructions.partition_point(|it| it.span.start < position)
    }

    /// As [`Self::index_from`], for a position that may not be within an instruction.
    pub(super) fn index_at(&self, position: usize) -> Result<usize> {
        let index = self.index_from(position);
        let start = self.instructions.get(index).map_or(self.bytes.len(), |it| it.span.start);
        if start == position { Ok(index) } else { Err(Error::Malformed) }
    }

    pub fn len(&self) -> usize {
        self.instructions.len()
    }

    pub fn op(&self, index: usize) -> &Op {
        &self.instructions[index].op
    }

    /// An instruction's opcode, less what only says how large an index it has.
    pub fn family(&self, index: usize) -> u8 {
        match self.op(index) {
            Op::Load(..) => opcode::ILOAD,
            Op::Store(..) => opcode::ISTORE,
            Op::Increment(..) => opcode::IINC,
            Op::Constant(_) => opcode::LDC_W,
            _ => self.bytes[self.instructions[index].span.start],
        }
    }

    pub fn ops(&self) -> impl DoubleEndedIterator<Item = (usize, &Op)> {
        self.instructions.iter().map(|it| &it.op).enumerate()
    }

    pub fn names_its_variables(&self) -> bool {
        !self.variables.is_empty() || !self.accessed.is_empty()
    }

    /// The variable in a local at an instruction. One that the instruction stores may start there.
    pub fn variable(&self, local: u16, index: usize) -> Option<&Variable<'c>> {
        if let Some(accessed) = self.accessed.get(index) {
            return accessed.as_ref().filter(|variable| variable.local == local);
        }
        let Instruction { span, op } = &self.instructions[index];
        let at = |at| self.variables.iter().find(|it| it.local == local && it.scope.contains(&at));
        matches!(op, Op::Store(..)).then(|| at(span.end)).flatten().or_else(|| at(span.start))
    }

    pub(super) fn variables_at_entry(&self) -> impl Iterator<Item = &Variable<'c>> {
        self.variables.iter().filter(|variable| variable.scope.start == 0)
    }

    /// The local, type and name of each parameter.
    pub fn parameters(&self) -> Vec<(u16, Type, String)> {
        let numbered = |(nth, (local, kind, name)): (usize, (u16, Type, Option<&str>))| {
            (local, kind, name.map_or_else(|| format!("arg{nth}"), str::to_owned))
        };
        self.named_parameters().into_iter().enumerate().map(numbered).collect()
    }

    /// The same, with no name where none is known.
    pub fn named_parameters(&self) -> Vec<(u16, Type, Option<&'c str>)> {
        let mut next = u16::from(!self.method.is_static());
        let parameters = self.signature.parameters.iter().enumerate();
        let describe = |(nth, &kind): (usize, &Type)| {
            let local = next;
            next = next.saturating_add(kind.size());
            let named = self.variables_at_entry().find(|variable| variable.local == local);
            (local, kind, named.map(|variable| variable.name).or_else(|| self.declared_name(nth)))
        };
        parameters.map(describe).collect()
    }

    fn declared_name(&self, parameter: usize) -> Option<&'c str> {
        let entry = self.method.parameter_names?.get(1 + 4 * parameter..)?;
        self.class.pool.text(Reader::new(entry).u16().ok()?).ok()
    }
}
