//! Turns a behaviour into a tree, with each output in the format that it turns out to have.

use runsayer_trace::{Behaviour, Comparison, Digest, Exit, Output};

use super::node::{Form, Node};
use super::{json, table, xml};

/// A tree takes many times the memory of its text.
const LONGEST: usize = 8 << 20;

/// What counts as a difference between two outputs.
#[derive(Clone, Copy, Debug, Default)]
pub struct StructureOptions {
    /// The order of a list's items, a table's rows or a text's lines does not.
    pub is_unordered: bool,
    /// Layout does, so every output is read as plain text.
    pub is_layout_strict: bool,
}

/// Reads outputs, less what `--scrub` hides.
#[derive(Clone, Debug, Default)]
pub(crate) struct OutputReader {
    pub comparison: Comparison,
    pub options: StructureOptions,
}

impl OutputReader {
    /// The name of the field that has a result's types. The main output's field has no name.
    pub const TYPES: &str = "types, ";

    /// Only one version may know its result's types, so they are read only `with_types`.
    pub fn behaviour(&self, behaviour: &Behaviour, with_types: bool) -> Node {
        let ending = match behaviour.exit {
            Exit::Code(code) => format!("exit {code}"),
            Exit::Signal(signal) => format!("signal {signal}"),
            Exit::Test(outcome) => format!("test {outcome:?}").to_lowercase(),
            // How far it got is chance.
            Exit::TimedOut => return Node::new(Form::Run, "timed out"),
            Exit::Interrupted => return Node::new(Form::Run, "interrupted"),
        };
        let has_other = behaviour.result.is_some() || behaviour.file.is_some();
        let outputs = [
            ("", Some(behaviour.output())),
            ("stdout, ", has_other.then_some(&behaviour.stdout)),
            (Self::TYPES, behaviour.result_types().filter(|_| with_types)),
        ];
        let read = |(name, output): (&str, Option<&Output>)| Some(self.output(output?).named(name));
        Node::new(Form::Run, ending).with_fields(outputs.into_iter().filter_map(read))
    }

    pub fn output(&self, output: &Output) -> Node {
        if output.is_cut() {
            return opaque(output.digest);
        }
        let bytes = self.comparison.scrubbed(&output.start);
        let Some(text) = str::from_utf8(&bytes).ok().filter(|text| text.len() <= LONGEST) else {
            return opaque(Digest::of(&bytes));
        };
        let mut formats = [json::read, xml::read, table::read]
            .into_iter()
            .filter(|_| !self.options.is_layout_strict);
        formats.find_map(|read| read(text)).unwrap_or_else(|| {
            Node::new(Form::Text, "").with_items(text.split_inclusive('\n').map(Node::value))
        })
    }
}

fn opaque(digest: Digest) -> Node {
    Node::new(Form::Opaque, digest.to_string())
}
