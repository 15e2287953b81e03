//! A method's `Code` attribute, with its positions turned into instruction indices, and the names
//! of its variables.

use std::ops::Range;

use super::bytes::ByteReader;
use super::class::Attribute;
use super::instruction::{DecodedOp, decode};
use super::{ClassFile, Error, MemberRef, MethodInfo, MethodType, Op, Result, Type, opcode};

pub struct Bytecode<'c> {
    pub class: &'c ClassFile<'c>,
    pub method: &'c MethodInfo<'c>,
    pub signature: MethodType,
    pub(super) max_stack: u16,
    pub max_locals: u16,
    pub(super) bytes: &'c [u8],
    pub(super) instructions: Vec<DecodedOp>,
    pub handlers: Vec<ExceptionHandler>,
    pub(super) attributes: Vec<Attribute<'c>>,
    /// By instruction; 0 where the class does not say.
    pub lines: Vec<u32>,
    variables: Vec<LocalVariable<'c>>,
    /// By instruction, where the names are the source's. `variables` then has only the parameters.
    accessed: Vec<Option<LocalVariable<'c>>>,
}

pub struct ExceptionHandler {
    pub covers: Range<usize>,
    pub start: usize,
    pub(super) caught: u16,
}

#[derive(Clone)]
pub struct LocalVariable<'c> {
    pub name: &'c str,
    pub kind: Type,
    local: u16,
    /// Positions in the code.
    scope: Range<usize>,
}

impl<'c> Bytecode<'c> {
    /// None for an abstract or native method.
    pub fn of(class: &'c ClassFile<'c>, method: &'c MethodInfo<'c>) -> Result<Option<Self>> {
        let Some(attribute) = &method.code else { return Ok(None) };
        let reader = &mut ByteReader::new(attribute.body);
        let (max_stack, max_locals, bytes) = (reader.u16()?, reader.u16()?, reader.sized()?);
        u16::try_from(bytes.len()).map_err(|_| Error::Malformed)?;
        let instructions = decode(bytes)?;
        if instructions.last().is_none_or(|last| last.op.falls_through()) {
            return Err(Error::Malformed);
        }
        let mut code = Self {
            class,
            method,
            signature: MethodType::of(&method.descriptor)?,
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
            let reader = &mut ByteReader::new(attribute.body);
            match class.pool.text(attribute.name)? {
                "LineNumberTable" => _ = reader.list(|reader| code.read_line(reader))?,
                "LocalVariableTable" => _ = reader.list(|reader| code.read_variable(reader))?,
                _ => {}
            }
            code.attributes.push(attribute);
        }
        for index in 1..code.lines.len() {
            if code.lines[index] == 0 {
                code.lines[index] = code.lines[index - 1];
            }
        }
        if let Some(recompiled) = class.recompiled() {
            take_names(&mut code, recompiled);
        }
        Ok(Some(code))
    }

    fn read_handler(&self, reader: &mut ByteReader) -> Result<ExceptionHandler> {
        let mut index = || self.index_at(reader.u16()?.into());
        let (covers, start) = (index()?..index()?, index()?);
        if covers.is_empty() || start == self.len() {
            return Err(Error::Malformed);
        }
        Ok(ExceptionHandler { covers, start, caught: reader.u16()? })
    }

    fn read_line(&mut self, reader: &mut ByteReader) -> Result<()> {
        let (index, line) = (self.index_from(reader.u16()?.into()), reader.u16()?);
        if let Some(known) = self.lines.get_mut(index) {
            *known = self.class.inlined_lines.origin(line.into());
        }
        Ok(())
    }

    fn read_variable(&mut self, reader: &mut ByteReader) -> Result<()> {
        let pool = &self.class.pool;
        let (start, length) = (usize::from(reader.u16()?), usize::from(reader.u16()?));
        let (name, kind) = (pool.text(reader.u16()?)?, Type::of(pool.text(reader.u16()?)?));
        let (local, scope) = (reader.u16()?, start..start + length);
        // Kotlin marks inlined code with variables of its own, and inlined variables with a suffix.
        if !name.starts_with("$i$") && !name.ends_with('$') {
            let name = name.trim_end_matches("$iv");
            self.variables.push(LocalVariable { name, kind, local, scope });
        }
        Ok(())
    }

    /// The first instruction at or after a position; past the last, their number.
    pub(super) fn index_from(&self, position: usize) -> usize {
        self.instructions.partition_point(|instruction| instruction.span.start < position)
    }

    /// As [`Self::index_from`], for a position that may not be within an instruction.
    pub(super) fn index_at(&self, position: usize) -> Result<usize> {
        let index = self.index_from(position);
        let start = self.instructions.get(index).map_or(self.bytes.len(), |found| found.span.start);
        if start == position { Ok(index) } else { Err(Error::Malformed) }
    }

    pub fn len(&self) -> usize {
        self.instructions.len()
    }

    pub fn op(&self, index: usize) -> &Op {
        &self.instructions[index].op
    }

    /// The field or method that an instruction refers to. None also if its constant is damaged.
    pub fn member(&self, index: usize) -> Option<MemberRef<'c>> {
        self.class.pool.member(self.op(index).member()?).ok()
    }

    /// An instruction's opcode, less what only says how large an index it has.
    pub fn base_opcode(&self, index: usize) -> u8 {
        match self.op(index) {
            Op::Load(..) => opcode::ILOAD,
            Op::Store(..) => opcode::ISTORE,
            Op::Increment(..) => opcode::IINC,
            Op::Constant(_) => opcode::LDC_W,
            _ => self.bytes[self.instructions[index].span.start],
        }
    }

    pub fn ops(&self) -> impl DoubleEndedIterator<Item = (usize, &Op)> {
        self.instructions.iter().map(|instruction| &instruction.op).enumerate()
    }

    /// Whether it is a constructor that still has `this` when it ends.
    pub fn returns_its_object(&self) -> bool {
        self.method.is_constructor() && !self.ops().any(|(_, op)| matches!(op, Op::Store(_, 0)))
    }

    pub fn names_its_variables(&self) -> bool {
        !self.variables.is_empty() || !self.accessed.is_empty()
    }

    /// The variable in a local at an instruction. One that the instruction stores may start there.
    pub fn variable(&self, local: u16, index: usize) -> Option<&LocalVariable<'c>> {
        if let Some(accessed) = self.accessed.get(index) {
            return accessed.as_ref().filter(|variable| variable.local == local);
        }
        let DecodedOp { span, op } = &self.instructions[index];
        let in_local = || self.variables.iter().filter(|variable| variable.local == local);
        let at = |at| in_local().find(|variable| variable.scope.contains(&at));
        matches!(op, Op::Store(..)).then(|| at(span.end)).flatten().or_else(|| at(span.start))
    }

    /// The name of the first variable in a local, wherever its scope starts.
    pub fn first_name_in(&self, local: u16) -> Option<&'c str> {
        let in_local = self.variables.iter().filter(|variable| variable.local == local);
        in_local.min_by_key(|variable| variable.scope.start).map(|variable| variable.name)
    }

    pub(super) fn variables_at_entry(&self) -> impl Iterator<Item = &LocalVariable<'c>> {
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
        self.class.pool.text(ByteReader::new(entry).u16().ok()?).ok()
    }
}

/// What must agree of one instruction, or of a constant and the store that takes it.
#[derive(PartialEq)]
enum ComparableOp {
    Other(String),
    /// The value and the local. Only `-g` compiles it if the variable is `final`.
    Constant(String, u16),
}

/// Names the variables of code that has no names, from the same source compiled with `-g`.
///
/// The two may come from different compilers or different versions of the source. So a method gets
/// names only if both do the same steps on the same locals.
fn take_names<'c>(code: &mut Bytecode<'c>, recompiled: &'c ClassFile<'c>) {
    let candidates =
        recompiled.methods.iter().filter(|other| have_one_signature(code.method, other));
    let codes = candidates.filter_map(|method| Bytecode::of(recompiled, method).ok().flatten());
    let mut agreeing =
        Vec::from_iter(codes.filter_map(|named| Some((paired(code, &named)?, named))));
    if agreeing.len() > 1 {
        agreeing.retain(|(_, named)| named.lines[0] == code.lines[0]);
    }
    let [(pairs, named)] = agreeing.as_slice() else { return };
    code.accessed = vec![None; code.len()];
    for &(own, other) in pairs {
        if let Op::Load(_, local) | Op::Store(_, local) | Op::Increment(local, _) = *named.op(other)
        {
            code.accessed[own] = named.variable(local, other).cloned();
        }
    }
    code.variables = named.variables_at_entry().cloned().collect();
}

/// Compilers number a class's lambdas in different orders.
fn have_one_signature(own: &MethodInfo, other: &MethodInfo) -> bool {
    let unnumbered = |method: &MethodInfo| match method.name.starts_with("lambda$") {
        true => method.name.trim_end_matches(|last: char| last.is_ascii_digit()).to_owned(),
        false => method.name.clone(),
    };
    own.descriptor == other.descriptor
        && own.is_static() == other.is_static()
        && unnumbered(own) == unnumbered(other)
}

/// The instructions of each that do the same step. None unless all steps agree.
fn paired(own: &Bytecode, named: &Bytecode) -> Option<Vec<(usize, usize)>> {
    let (mut pairs, mut own) = (Vec::new(), steps(own).into_iter().peekable());
    for (other, step) in steps(named) {
        match own.next_if(|(_, own)| *own == step) {
            Some((own, _)) => pairs.push((own, other)),
            None if matches!(step, ComparableOp::Constant(..)) => {}
            None => return None,
        }
    }
    own.peek().is_none().then_some(pairs)
}

fn steps(code: &Bytecode) -> Vec<(usize, ComparableOp)> {
    let (pool, mut steps) = (&code.class.pool, Vec::new());
    for (index, op) in code.ops() {
        let text = match op {
            Op::Nothing | Op::Shuffle(_) | Op::Cast | Op::Goto(_) | Op::New(_) => continue,
            _ if op.member().is_some() => match code.member(index) {
                Some(member) if is_compilers_choice(member) => continue,
                member => member.map_or("", |member| member.name).to_owned(),
            },
            Op::Constant(constant) => pool.literal_text(*constant),
            Op::InstanceOf(class) => pool.class(*class).unwrap_or_default().to_owned(),
            Op::If(operands, relation, _) => format!("{operands:?} {relation:?}"),
            Op::Switch { cases, .. } => format!("switch {}", cases.len()),
            _ => format!("{op:?}"),
        };
        let follows_constant =
            index > 0 && matches!(code.op(index - 1), Op::Number(..) | Op::Constant(_));
        let step = match (op, steps.last()) {
            (&Op::Store(_, local), Some((_, ComparableOp::Other(value)))) if follows_constant => {
                let step = ComparableOp::Constant(String::clone(value), local);
                steps.pop();
                step
            }
            _ => ComparableOp::Other(text),
        };
        steps.push((index, step));
    }
    steps
}

/// How strings are joined, null is checked and private members are reached.
fn is_compilers_choice(MemberRef { class, name, .. }: MemberRef) -> bool {
    matches!(class, "java/lang/StringBuilder" | "java/lang/StringBuffer")
        && matches!(name, "<init>" | "append" | "toString")
        || class == "java/lang/String" && name == "valueOf"
        || matches!(name, "getClass" | "requireNonNull")
        || name.starts_with("access$")
}
