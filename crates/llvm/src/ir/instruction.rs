//! One instruction or debug record.

use std::ops::Range;

use super::syntax::{self, node_number, parts, split_call, split_type, words};

pub struct Instruction<'t> {
    /// Its whole lines in the module's text.
    pub span: Range<usize>,
    pub result: Option<&'t str>,
    pub op: IrOp<'t>,
    /// Its `DILocation`.
    pub location: Option<u32>,
    /// A sanitizer added it.
    pub is_check: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Operand<'t> {
    pub kind: &'t str,
    pub value: &'t str,
}

#[derive(Debug, PartialEq)]
pub enum IrOp<'t> {
    Alloca(Option<&'t str>), // None for a size that is not constant.
    Load { kind: &'t str, from: Operand<'t> },
    Store { value: Operand<'t>, to: Operand<'t> },
    Element { within: &'t str, base: Operand<'t>, indices: Vec<Operand<'t>> },
    Cast { name: &'t str, from: Operand<'t>, to: &'t str },
    Binary { name: &'t str, flags: &'t str, operands: [Operand<'t>; 2] },
    Compare { predicate: &'t str, operands: [Operand<'t>; 2] },
    Negate(Operand<'t>),
    Select([Operand<'t>; 3]),
    Extract { from: Operand<'t>, index: &'t str },
    Phi,
    LandingPad(&'t str),
    Call(IrCall<'t>),
    Declare { address: Operand<'t>, variable: u32, expression: &'t str }, // Where a variable lies.
    Note, // Any other note for debuggers or the optimiser.
    Jump(&'t str),
    Branch { condition: &'t str, targets: [&'t str; 2] },
    Switch { key: Operand<'t>, default: &'t str, cases: Vec<(&'t str, &'t str)> },
    Return(Option<Operand<'t>>),
    Other(Vec<&'t str>), // With the labels that it may go to.
}

#[derive(Debug, PartialEq)]
pub struct IrCall<'t> {
    /// Empty for inline assembly, or a function that is cast first.
    pub callee: &'t str,
    pub arguments: Vec<Operand<'t>>,
    /// The first argument is where the result goes.
    pub has_result_argument: bool,
    /// Of an `invoke`: where it returns to, and where it unwinds to.
    pub targets: Vec<&'t str>,
    pub must_be_last: bool,
}

/// Of brackets in a constant expression. Its readers call themselves for each operand.
const DEEPEST_CONSTANT: i32 = 32;
const CASTS: [&str; 13] = [
    "trunc",
    "zext",
    "sext",
    "fptrunc",
    "fpext",
    "fptoui",
    "fptosi",
    "uitofp",
    "sitofp",
    "ptrtoint",
    "inttoptr",
    "bitcast",
    "addrspacecast",
];

/// Each symbol's instruction for signed integers, unsigned ones and floats.
pub const BINARIES: [(&str, [&str; 3]); 10] = [
    ("+", ["add", "add", "fadd"]),
    ("-", ["sub", "sub", "fsub"]),
    ("*", ["mul", "mul", "fmul"]),
    ("/", ["sdiv", "udiv", "fdiv"]),
    ("%", ["srem", "urem", "frem"]),
    ("<<", ["shl", "shl", ""]),
    (">>", ["ashr", "lshr", ""]),
    ("&", ["and", "and", ""]),
    ("|", ["or", "or", ""]),
    ("^", ["xor", "xor", ""]),
];
/// Each symbol's predicate, less its sign. Rust's methods for them have the same names.
pub const RELATIONS: [(&str, &str); 6] =
    [("==", "eq"), ("!=", "ne"), ("<", "lt"), ("<=", "le"), (">", "gt"), (">=", "ge")];
const FLAGS: [&str; 19] = [
    "nuw", "nsw", "nusw", "exact", "disjoint", "nneg", "samesign", "inbounds", "volatile",
    "atomic", "fast", "nnan", "ninf", "nsz", "arcp", "contract", "afn", "reassoc", "inalloca",
];

impl<'t> Operand<'t> {
    /// Reads `type attributes value`.
    pub fn parse(text: &'t str) -> Option<Self> {
        let (kind, rest) = split_type(text);
        let is_expression = |word: &&str| *word == "getelementptr" || CASTS.contains(word);
        let start = rest.ends_with(')').then(|| words(rest).find(is_expression)).flatten();
        Some(Self { kind, value: syntax::from(rest, start.or_else(|| words(rest).last())?) })
    }

    pub fn is_pointer(&self) -> bool {
        self.kind == "ptr" || self.kind.ends_with('*') && !self.kind.contains("addrspace(")
    }
}

impl<'t> Instruction<'t> {
    pub fn parse(module: &'t str, span: Range<usize>) -> Self {
        let (mut text, mut location, mut is_check) =
            (module[span.clone()].trim_ascii(), None, false);
        while let Some((rest, name, node)) = syntax::split_attachment(text) {
            location = location.or((name == "dbg").then_some(node));
            is_check |= name == "nosanitize";
            text = rest;
        }
        let result = words(text).next().filter(|word| word.starts_with('%'));
        let text = result.and_then(|name| text[name.len()..].strip_prefix(" = ")).unwrap_or(text);
        Self { span, result, op: IrOp::parse(text), location, is_check }
    }

    pub fn call(&self) -> Option<&IrCall<'t>> {
        if let IrOp::Call(call) = &self.op { Some(call) } else { None }
    }

    /// The symbol that it calls, or nothing.
    pub fn callee(&self) -> &'t str {
        let direct = self.call().filter(|call| call.callee.starts_with('@'));
        direct.map_or("", |call| syntax::symbol(call.callee))
    }

    pub fn may_not_return(&self) -> bool {
        self.call().is_some() && !self.callee().starts_with("llvm.")
    }

    /// Whether it may be the last of a block.
    pub fn may_end_a_block(&self) -> bool {
        matches!(self.op, IrOp::Return(_) | IrOp::Other(_)) || !self.targets().is_empty()
    }

    pub fn targets(&self) -> Vec<&'t str> {
        match &self.op {
            IrOp::Jump(target) => vec![target],
            IrOp::Branch { targets, .. } => targets.to_vec(),
            IrOp::Switch { default, cases, .. } => {
                [*default].into_iter().chain(cases.iter().map(|&(_, target)| target)).collect()
            }
            IrOp::Call(IrCall { targets, .. }) | IrOp::Other(targets) => targets.clone(),
            _ => Vec::new(),
        }
    }
}

impl<'t> IrOp<'t> {
    pub fn parse(text: &'t str) -> Self {
        Self::known(text).unwrap_or_else(|| Self::Other(labels(text)))
    }

    pub fn operands(&self) -> Vec<Operand<'t>> {
        use IrOp::*;
        match self {
            Load { from, .. } | Cast { from, .. } | Extract { from, .. } => vec![*from],
            Negate(only) | Switch { key: only, .. } | Return(Some(only)) => vec![*only],
            Store { value, to } => vec![*value, *to],
            Element { base, indices, .. } => [base].into_iter().chain(indices).copied().collect(),
            Binary { operands, .. } | Compare { operands, .. } => operands.to_vec(),
            Select(operands) => operands.to_vec(),
            Call(call) => call.arguments.clone(),
            Branch { condition, .. } => vec![Operand { kind: "i1", value: condition }],
            _ => Vec::new(),
        }
    }

    /// Reads a constant expression, which has its operands in brackets.
    pub fn of_constant(text: &'t str) -> Option<Self> {
        let (name, inside) = split_call(text)?;
        let mut depth = 0;
        let is_shallow = inside.bytes().all(|byte| {
            depth += i32::from(byte == b'(') - i32::from(byte == b')' && depth > 0);
            depth < DEEPEST_CONSTANT
        });
        is_shallow.then_some(())?;
        Self::with_operands(words(name).next()?, "", inside)
    }

    fn known(text: &'t str) -> Option<Self> {
        if text.starts_with("#dbg_") {
            let (name, inside) = split_call(text)?;
            return Some(Self::note(name == "#dbg_declare", inside));
        }
        let (name, rest) = text.split_once(' ')?;
        if ["call", "invoke", "tail", "notail", "musttail"].contains(&name) {
            return Some(Self::call(rest, name == "musttail"));
        }
        let operands = syntax::from(rest, words(rest).find(|word| !FLAGS.contains(word))?);
        Self::with_operands(name, &rest[..rest.len() - operands.len()], operands)
    }

    fn with_operands(name: &'t str, flags: &'t str, text: &'t str) -> Option<Self> {
        let mut list = parts(text);
        let pair = |first: &'t str, second: &'t str| {
            Operand::parse(first).map(|first| [first, Operand { value: second, ..first }])
        };
        let mut operand = || Operand::parse(list.next()?);
        Some(match name {
            "alloca" => {
                let kind = list.next();
                Self::Alloca(kind.filter(|_| list.all(|part| part.starts_with("align"))))
            }
            "load" | "store" if flags.contains("atomic") => return None,
            "load" => Self::Load { kind: list.next()?, from: Operand::parse(list.next()?)? },
            "store" => Self::Store { value: operand()?, to: operand()? },
            "getelementptr" => Self::Element {
                within: list.next()?,
                base: Operand::parse(list.next()?)?,
                indices: list.map(Operand::parse).collect::<Option<_>>()?,
            },
            "icmp" | "fcmp" => {
                let (predicate, first) = list.next()?.split_once(' ')?;
                Self::Compare { predicate, operands: pair(first, list.next()?)? }
            }
            "fneg" => Self::Negate(operand()?),
            "select" => Self::Select([operand()?, operand()?, operand()?]),
            "extractvalue" => Self::Extract { from: operand()?, index: list.next()? },
            "phi" => Self::Phi,
            "landingpad" => Self::LandingPad(words(text).next()?),
            "ret" => Self::Return(operand()),
            "br" => match labels(text)[..] {
                [target] => Self::Jump(target),
                [yes, no] => Self::Branch { condition: operand()?.value, targets: [yes, no] },
                _ => return None,
            },
            "switch" => {
                let key = operand()?;
                let [_, default, table] = words(list.next()?).collect::<Vec<_>>()[..] else {
                    return None;
                };
                let case = |line: &'t str| {
                    let (number, target) = line.split_once(", label ")?;
                    Some((number.rsplit(' ').next()?, target))
                };
                Self::Switch { key, default, cases: table.lines().filter_map(case).collect() }
            }
            _ if CASTS.contains(&name) => {
                let to = words(text).find(|word| *word == "to")?;
                let (from, to) = text.split_at(syntax::offset(text, to));
                Self::Cast { name, from: Operand::parse(from.trim_end())?, to: to[2..].trim() }
            }
            _ if binary_operator(name).is_some() => {
                Self::Binary { name, flags, operands: pair(list.next()?, list.next()?)? }
            }
            _ => return None,
        })
    }

    fn call(text: &'t str, must_be_last: bool) -> Self {
        let is_target = |word: &&str| word.starts_with(['@', '%']) && word.ends_with(')');
        let target = words(text).find(is_target);
        let (callee, inside) = target.and_then(split_call).unwrap_or_default();
        if callee.starts_with("@llvm.dbg.") {
            return Self::note(callee == "@llvm.dbg.declare", inside);
        }
        Self::Call(IrCall {
            callee,
            arguments: parts(inside).filter_map(Operand::parse).collect(),
            has_result_argument: parts(inside).next().is_some_and(|first| first.contains(" sret(")),
            targets: if text.contains('\n') { labels(text) } else { Vec::new() },
            must_be_last,
        })
    }

    fn note(is_declaration: bool, inside: &'t str) -> Self {
        let mut list = parts(inside).map(|part| part.trim_start_matches("metadata "));
        let is_register = |address: &Operand| address.value.starts_with('%');
        let mut declaration = || {
            Some(Self::Declare {
                address: Operand::parse(list.next()?).filter(is_register)?,
                variable: node_number(list.next()?)?,
                expression: split_call(list.next()?)?.1,
            })
        };
        declaration().filter(|_| is_declaration).unwrap_or(Self::Note)
    }
}

/// The row of [`BINARIES`] that has this instruction.
pub fn binary_operator(name: &str) -> Option<&'static (&'static str, [&'static str; 3])> {
    BINARIES.iter().find(|(_, names)| !name.is_empty() && names.contains(&name))
}

/// The symbol for a predicate without its sign, such as `<` for `lt`.
pub fn relation_symbol(predicate: &str) -> Option<&'static str> {
    RELATIONS.iter().find(|&&(_, known)| known == predicate).map(|&(symbol, _)| symbol)
}

/// The targets in `label %a`, also within a list of them.
fn labels(text: &str) -> Vec<&str> {
    let (mut found, mut previous) = (Vec::new(), "");
    for word in words(text) {
        if previous == "label" {
            found.push(word.trim_end_matches(','));
        } else if let Some(list) = word.strip_prefix("[label ") {
            found.extend(parts(list.trim_end_matches(']')).filter_map(|item| words(item).last()));
        }
        previous = word;
    }
    found
}
