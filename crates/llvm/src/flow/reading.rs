//! Goes through a function once, and finds the term of each register.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::{Graph, Place, Program, Root, Tag, Term, calls, operators};
use crate::debug::{Class, Language, Node};
use crate::ir::{Body, Op, Operand, syntax};

/// What one instruction takes and gives.
#[derive(Clone, Default)]
pub struct Step<'d> {
    pub inputs: Vec<Rc<Term<'d>>>,
    pub output: Option<Rc<Term<'d>>>,
}

struct Reader<'d> {
    program: Program<'d>,
    terms: FxHashMap<&'d str, Rc<Term<'d>>>,
    /// By the address of a nameless temporary that is written once: its content, once it has one.
    temporaries: FxHashMap<&'d str, Option<Rc<Term<'d>>>>,
    /// The locals that have been given an address as an integer.
    tainted: Vec<&'d str>,
    unknown: Rc<Term<'d>>,
}

/// By instruction.
pub fn read<'d>(program: Program<'d>, body: &Body<'d>, graph: &Graph) -> Vec<Step<'d>> {
    let (terms, temporaries, tainted) = Default::default();
    let mut reader =
        Reader { program, terms, temporaries, tainted, unknown: Term::unknown().into() };
    reader.find_variables(body);
    let mut steps = vec![Step::default(); body.instructions.len()];
    for index in graph.order.iter().flat_map(|&block| body.blocks[block].1.clone()) {
        let instruction = &body.instructions[index];
        let inputs: Vec<_> =
            operands(&instruction.op).into_iter().map(|it| reader.term(it)).collect();
        let output = reader.output(index, &instruction.op, &inputs).map(Rc::new);
        if let (Some(register), Some(term)) = (instruction.result, &output) {
            reader.terms.insert(register, Rc::clone(term));
        }
        steps[index] = Step { inputs, output };
    }
    steps
}

fn operands<'d>(op: &Op<'d>) -> Vec<Operand<'d>> {
    match op {
        Op::Load { from, .. } | Op::Cast { from, .. } | Op::Extract { from, .. } => vec![*from],
        Op::Negate(only) | Op::Switch { key: only, .. } | Op::Return(Some(only)) => vec![*only],
        Op::Store { value, to } => vec![*value, *to],
        Op::Element { base, indices, .. } => [base].into_iter().chain(indices).copied().collect(),
        Op::Binary { operands, .. } | Op::Compare { operands, .. } => operands.to_vec(),
        Op::Select(operands) => operands.to_vec(),
        Op::Call(call) => call.arguments.clone(),
        Op::Branch { condition, .. } => vec![Operand { kind: "i1", value: condition }],
        _ => Vec::new(),
    }
}

impl<'d> Reader<'d> {
    fn language(&self) -> Language {
        self.program.debug.language
    }

    fn find_variables(&mut self, body: &Body<'d>) {
        let mut writes = FxHashMap::<&str, usize>::default();
        for instruction in &body.instructions {
            match instruction.op {
                Op::Alloca(_) => writes.extend(instruction.result.map(|register| (register, 0))),
                Op::Store { to, .. } => _ = writes.entry(to.value).and_modify(|count| *count += 1),
                Op::Declare { address, variable, expression: "" } => {
                    let Some(node) = self.program.debug.node(variable) else { continue };
                    let name = node.text("name");
                    if !name.is_empty() && !name.starts_with("__") {
                        let (root, kind) = (Root::Local(address.value), node.link("type"));
                        let place = Place::variable(&name, kind, root, self.language());
                        self.terms.entry(address.value).or_insert(place.address().into());
                    }
                }
                _ => {}
            }
        }
        writes.retain(|address, count| *count == 1 && !self.terms.contains_key(address));
        self.temporaries.extend(writes.into_keys().map(|address| (address, None)));
    }

    fn term(&mut self, operand: Operand<'d>) -> Rc<Term<'d>> {
        let value = operand.value;
        if let Some(term) = self.terms.get(value) {
            return Rc::clone(term);
        }
        let term = match value.as_bytes().first() {
            Some(b'%') | None => None,
            Some(b'@') => Some(self.global(value)),
            Some(b'-' | b'0'..=b'9') => Some(Term::literal(number(value))),
            _ if ["true", "false", "null"].contains(&value) => Some(Term::literal(value)),
            _ => Op::of_constant(value).and_then(|op| {
                let inputs: Vec<_> = operands(&op).into_iter().map(|it| self.term(it)).collect();
                let text = inputs.first().filter(|it| it.is_literal).map(|it| Term::clone(it));
                text.or_else(|| self.output(0, &op, &inputs))
            }),
        };
        term.map_or(Rc::clone(&self.unknown), Rc::new)
    }

    fn global(&self, name: &'d str) -> Term<'d> {
        let Program { module, debug, .. } = self.program;
        let attached = module.globals.get(name).and_then(|it| it.rsplit_once(", !dbg "));
        let number = attached.and_then(|it| syntax::node_number(it.1.split(',').next()?));
        let variable = number.and_then(|number| debug.node(number)?.link("var"));
        let symbol = syntax::symbol(name);
        let is_private = module.globals.get(name).is_some_and(|it| it.starts_with("private "));
        if is_private {
            // A constant `&str` has a pointer to its text.
            let mut value = module.initialiser(name).map(|it| it.value);
            let pointer = value.and_then(|it| it.strip_prefix("<{ ptr ")?.split(',').next());
            value = pointer.map_or(value, |text| module.initialiser(text).map(|it| it.value));
            let text = value.and_then(syntax::string_constant);
            let text = text.and_then(|bytes| String::from_utf8(bytes).ok());
            let text = text.map(|it| it.trim_end_matches('\0').to_owned());
            let text = text.filter(|it| !it.contains('\0'));
            return text.map_or_else(Term::unknown, |text| Term::literal(format!("{text:?}")));
        }
        let name = variable.map(|it| it.text("name")).or_else(|| crate::debug::own_name(symbol));
        let kind = variable.and_then(|it| it.link("type"));
        let place = |name: String| Place::variable(&name, kind, Root::Global, self.language());
        name.map_or_else(Term::unknown, |name| place(name).address())
    }

    fn output(&mut self, index: usize, op: &Op<'d>, inputs: &[Rc<Term<'d>>]) -> Option<Term<'d>> {
        match op {
            Op::Load { kind, from } => self.load(kind, from.value, &inputs[0]),
            Op::Store { value, to } => self.store(*value, to.value, inputs),
            Op::Element { within, .. } => self.element(within, inputs).map(Place::address),
            Op::Call(call) => calls::result(self.program, call, inputs),
            _ => {
                let tag = Tag::through(op, &inputs.iter().map(Rc::as_ref).collect::<Vec<_>>());
                tag.map(Term::of_tag)
                    .or_else(|| Some(Term { tag: None, ..operators::result(index, op, inputs)? }))
            }
        }
    }

    fn place(&self, pointer: &Term<'d>) -> Option<Place<'d>> {
        let anywhere = || pointer.is_telling().then(|| Place::behind(pointer, self.language()));
        pointer.place.as_deref().cloned().or_else(anywhere)
    }

    fn load(&self, kind: &'d str, address: &str, pointer: &Term<'d>) -> Option<Term<'d>> {
        if let Some(content) = self.temporaries.get(address) {
            return content.as_deref().filter(|it| !it.is_literal).cloned();
        }
        let (place, size) = (self.place(pointer)?, self.program.layout.size(kind)?);
        if let Some(scalar) = place.clone().scalar(kind, size) {
            let value = scalar.value();
            let is_tainted = self.tainted.contains(&address);
            return Some(Term { is_address: value.is_address || is_tainted, ..value });
        }
        if let Some(choice) = place.clone().tagged() {
            return Some(Term::of_tag(Tag::of(choice.kind?, choice.plain_name().text)));
        }
        match place.class() {
            Some(Class::Struct | Class::Union | Class::Array) => {
                Some(Term { bits: Some((place.into(), 0, size * 8)), ..Term::unknown() })
            }
            _ => (place.offset == 0).then_some(place.name),
        }
    }

    /// Its output is the scalar that is assigned, if that has a name.
    fn store(
        &mut self,
        value: Operand<'d>,
        address: &'d str,
        inputs: &[Rc<Term<'d>>],
    ) -> Option<Term<'d>> {
        if let Some(content) = self.temporaries.get_mut(address) {
            *content = Some(Rc::clone(&inputs[0]));
        }
        if inputs[0].is_address {
            self.tainted.push(address);
        }
        let size = self.program.layout.size(value.kind)?;
        let place = self.place(&inputs[1])?.scalar(value.kind, size)?;
        let named =
            Term { is_address: inputs[0].is_address, truth: inputs[0].truth, ..place.value() };
        // rustc keeps a variable in a register, and stores a copy for the debugger.
        if self.language() == Language::Rust
            && matches!(place.root, Root::Local(_))
            && value.value.starts_with('%')
        {
            self.terms.insert(value.value, named.clone().into());
        }
        Some(Term { place: Some(place.into()), ..named })
    }

    fn element(&self, within: &'d str, inputs: &[Rc<Term<'d>>]) -> Option<Place<'d>> {
        let layout = self.program.layout;
        let [base, first, rest @ ..] = inputs else { return None };
        let mut place = self.step(self.place(base)?, first, layout.size(within)?)?;
        place = self.as_struct(place, within);
        let mut kind = within;
        for index in rest {
            (place, kind) = match layout.item(kind) {
                Some(item) => (self.step(place, index, layout.size(item)?)?, item),
                None => {
                    let (offset, field) = layout.field(kind, index.number()?.try_into().ok()?)?;
                    (self.as_struct(place.moved(offset.try_into().ok()?)?, field), field)
                }
            };
        }
        Some(place)
    }

    /// Moves on by so many strides.
    fn step(&self, place: Place<'d>, index: &Term<'d>, stride: u64) -> Option<Place<'d>> {
        if let Some(count) = index.number() {
            return place.moved(i64::try_from(count).ok()?.checked_mul(stride as i64)?);
        }
        let fits = |item: &Place| item.size() == stride;
        let beside =
            place.beside(index).filter(|it| place.offset == 0 && (fits(it) || it.size() == 0));
        beside.or_else(|| {
            let has_them =
                |it: &Place<'d>| it.offset == 0 && it.item(index).is_some_and(|it| fits(&it));
            place.narrowed(has_them)?.item(index)
        })
    }

    /// The IR's name for a struct picks a union's member, and tells what a pointer was cast to.
    fn as_struct(&self, place: Place<'d>, ir_kind: &'d str) -> Place<'d> {
        let name = ir_kind.trim_matches(['%', '"']).split_once('.').map(|it| it.1);
        let named = name.and_then(|name| self.program.debug.composite(name.rsplit("::").next()?));
        let Some(kind) = named.filter(|it| Some(it.size()) == self.program.layout.size(ir_kind))
        else {
            return place;
        };
        let is_it = |it: &Place| {
            it.offset == 0
                && it.kind.and_then(Node::plain).is_some_and(|it| it.number == kind.number)
        };
        place
            .clone()
            .narrowed(is_it)
            .unwrap_or_else(|| if place.offset == 0 { place.retyped(kind) } else { place })
    }
}

/// IR has hexadecimal for a float that its six decimals would not give back.
fn number(text: &str) -> String {
    let bits = text.strip_prefix("0x").and_then(|digits| u64::from_str_radix(digits, 16).ok());
    let float =
        bits.map(f64::from_bits).or_else(|| text.parse().ok().filter(|_| text.contains('e')));
    match float {
        Some(float) if f64::from(float as f32) == float && float.abs() < 1e7 => {
            format!("{:?}", float as f32)
        }
        Some(float) => format!("{float:?}"),
        None => text.to_owned(),
    }
}
