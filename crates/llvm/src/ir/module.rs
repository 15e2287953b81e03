//! Finds a module's definitions, and the blocks of a function.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::syntax::{self, node_number, parts, split_call, words};
use super::{Instruction, IrOp, Operand};

#[derive(Default)]
pub struct Module<'t> {
    pub text: &'t str,
    pub triple: &'t str,
    /// By name, such as `%struct.Point`.
    pub types: FxHashMap<&'t str, &'t str>,
    /// By name: all that follows the `=`.
    pub globals: FxHashMap<&'t str, &'t str>,
    pub definitions: Vec<FunctionDef<'t>>,
    pub declarations: Vec<&'t str>,
    /// By number: all that follows the `=`.
    pub metadata: Vec<&'t str>,
    /// By name, such as `#0`.
    pub attributes: FxHashMap<&'t str, &'t str>,
}

pub struct FunctionDef<'t> {
    pub name: &'t str,
    pub header: &'t str,
    pub parameters: &'t str,
    /// The name of its group of attributes.
    pub attributes: Option<&'t str>,
    pub subprogram: Option<u32>,
    pub body: Range<usize>,
}

pub struct FunctionBody<'t> {
    pub instructions: Vec<Instruction<'t>>,
    /// There are none at all if one of them has no proper end.
    pub blocks: Vec<BasicBlock<'t>>,
}

pub struct BasicBlock<'t> {
    /// Without its `%`.
    pub label: &'t str,
    /// The indices of its instructions; never empty.
    pub range: Range<usize>,
}

impl<'t> Module<'t> {
    pub fn parse(text: &'t str) -> Self {
        let mut module = Self { text, ..Self::default() };
        let mut at = 0;
        while at < text.len() {
            let end = text[at..].find('\n').map_or(text.len(), |length| at + length);
            let line = &text[at..end];
            at = end + 1;
            if line.starts_with("define ")
                && let Some(length) = text[end..].find("\n}\n")
            {
                module.definitions.extend(FunctionDef::parse(line, at..end + length + 1));
                at = end + length + 3;
            } else {
                module.add(line);
            }
        }
        module
    }

    fn add(&mut self, line: &'t str) -> Option<()> {
        if line.starts_with("declare ") {
            self.declarations.push(split_call(words(line).find(|word| word.starts_with('@'))?)?.0);
        } else if let Some(triple) = line.strip_prefix("target triple = ") {
            self.triple = triple.trim_matches('"');
        }
        let line = line.trim_start_matches("attributes ");
        let name = words(line).next()?;
        let value = syntax::from(line, name)[name.len()..].strip_prefix(" = ")?;
        match name.as_bytes()[0] {
            b'%' => self.types.insert(name, value.strip_prefix("type ")?),
            b'@' => self.globals.insert(name, value),
            b'#' => self.attributes.insert(name, value),
            _ => {
                let number =
                    node_number(name).filter(|&number| number as usize <= self.text.len())?;
                self.metadata.resize(self.metadata.len().max(number as usize + 1), "");
                Some(std::mem::replace(&mut self.metadata[number as usize], value))
            }
        };
        Some(())
    }

    /// Before version 15, a pointer's type names what it points to.
    pub fn has_typed_pointers(&self) -> bool {
        let is_typed = |word: &str| word.ends_with('*');
        let functions = self.definitions.iter().map(|function| &self.text[function.body.clone()]);
        let mut mentions = functions.flat_map(str::lines).flat_map(words);
        let first = mentions.find(|word| *word == "ptr" || is_typed(word));
        first.map_or_else(|| self.text.contains("clang version 14."), is_typed)
    }

    /// The type and value that a global starts with.
    pub fn initialiser(&self, global: &str) -> Option<Operand<'t>> {
        let first = parts(self.globals.get(global)?).next()?;
        let keyword = words(first).find(|word| ["constant", "global"].contains(word))?;
        Operand::parse(&syntax::from(first, keyword)[keyword.len()..])
    }

    pub fn initial_value(&self, global: &str) -> Option<&'t str> {
        Some(self.initialiser(global)?.value)
    }

    pub fn has_attribute(&self, function: &FunctionDef, attribute: &str) -> bool {
        let group = function.attributes.and_then(|name| self.attributes.get(name));
        group.is_some_and(|group| group.split(' ').any(|word| word == attribute))
    }
}

impl<'t> FunctionDef<'t> {
    fn parse(header: &'t str, body: Range<usize>) -> Option<Self> {
        let header = header.strip_suffix(" {")?;
        let (name, parameters) = split_call(words(header).find(|word| word.starts_with('@'))?)?;
        let attributes = words(header).find(|word| word.starts_with('#'));
        let subprogram = words(header).skip_while(|word| *word != "!dbg").nth(1);
        let subprogram = subprogram.and_then(node_number);
        Some(Self { name, header, parameters, attributes, subprogram, body })
    }

    pub fn symbol(&self) -> &'t str {
        syntax::symbol(self.name)
    }

    /// The parameter that says where the result goes.
    pub fn result_parameter(&self) -> Option<Operand<'t>> {
        parts(self.parameters).find(|part| part.contains(" sret(")).and_then(Operand::parse)
    }
}

impl<'t> FunctionBody<'t> {
    pub fn parse(module: &Module<'t>, function: &FunctionDef) -> Self {
        let mut spans = Vec::<Range<usize>>::new();
        let mut starts = vec![("", 0)];
        for line in module.text[function.body.clone()].split_inclusive('\n') {
            let start = syntax::offset(module.text, line);
            let continues = line.starts_with("   ") && !line.starts_with("    #");
            match spans.last_mut() {
                Some(last) if continues || line.starts_with("  ]") => last.end = start + line.len(),
                _ if line.trim_ascii_start().starts_with(';') => {}
                _ if line.starts_with("  ") => spans.push(start..start + line.len()),
                _ => {
                    let label = words(line).next().and_then(|word| word.strip_suffix(':'));
                    starts.extend(label.map(|label| (label, spans.len())));
                }
            }
        }
        let ends = starts.iter().skip(1).map(|&(_, start)| start).chain([spans.len()]);
        let block = |(&(label, start), end)| BasicBlock { label, range: start..end };
        let blocks = starts.iter().zip(ends).map(block);
        let mut blocks: Vec<_> = blocks.filter(|block| !block.range.is_empty()).collect();
        let mut instructions: Vec<_> =
            spans.into_iter().map(|span| Instruction::parse(module.text, span)).collect();
        (0..instructions.len()).for_each(|index| follow_declaration(&mut instructions[..=index]));
        if !blocks.iter().all(|block| instructions[block.range.end - 1].may_end_a_block()) {
            blocks.clear();
        }
        Self { instructions, blocks }
    }

    /// Where in the text code can go that is to run first in a block.
    pub fn start_of(&self, block: usize) -> usize {
        let instructions = self.code_of(block);
        let leading =
            instructions.iter().rfind(|first| matches!(first.op, IrOp::Phi | IrOp::LandingPad(_)));
        leading.map_or(instructions[0].span.start, |last| last.span.end)
    }

    /// The first instruction after the leading `alloca`s.
    pub fn first_work(&self) -> usize {
        self.instructions.iter().position(|first| !matches!(first.op, IrOp::Alloca(_))).unwrap_or(0)
    }

    pub fn last_of(&self, block: usize) -> &Instruction<'t> {
        &self.instructions[self.last_index(block)]
    }

    pub fn last_index(&self, block: usize) -> usize {
        self.blocks[block].range.end - 1
    }

    pub fn range_of(&self, block: usize) -> Range<usize> {
        self.blocks[block].range.clone()
    }

    pub fn code_of(&self, block: usize) -> &[Instruction<'t>] {
        &self.instructions[self.range_of(block)]
    }
}

/// A variable may be declared through a copy of its address, which is stored just before.
fn follow_declaration(instructions: &mut [Instruction]) {
    let [earlier @ .., last] = instructions else { return };
    if let IrOp::Declare { address, expression: expression @ "DW_OP_deref", .. } = &mut last.op
        && let Some(stored) = stored_at(earlier, address.value).find(Operand::is_pointer)
    {
        (*address, *expression) = (stored, "");
    }
}

/// What these instructions store at an address, the latest first.
pub fn stored_at<'t>(
    instructions: &[Instruction<'t>],
    address: &str,
) -> impl Iterator<Item = Operand<'t>> {
    instructions.iter().rev().filter_map(move |instruction| match instruction.op {
        IrOp::Store { value, to } if to.value == address => Some(value),
        _ => None,
    })
}
