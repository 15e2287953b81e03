//! The control-flow graph of each method in a set of classes, and which of them call which.

mod calls;
mod labels;
mod nodes;

use crate::format::{Bytecode, ClassFile, MemberRef, MethodInfo, Op, Result};
use calls::Hierarchy;

#[derive(Debug)]
pub struct Graphs {
    /// Every method that has code, in the order of the classes' names.
    pub methods: Vec<MethodGraph>,
    /// How many class files were left out.
    pub malformed: usize,
}

#[derive(Debug)]
pub struct MethodGraph {
    /// Such as `shop/Cart$Line.add(I)V`.
    pub key: String,
    /// Such as `shop.Cart.Line.add`.
    pub name: String,
    /// Their names, or `arg0` and so on where the class does not say. The receiver is not one.
    pub parameters: Vec<String>,
    /// By node: its operation. The first is `start`, and the last `exit`.
    pub labels: Vec<&'static str>,
    pub edges: Vec<(usize, usize)>,
    /// The keys of the methods in the set that it calls, each once.
    pub calls: Vec<String>,
}

/// Of two classes with one name, the first counts.
pub fn graphs<'a>(class_files: impl IntoIterator<Item = &'a [u8]>) -> Graphs {
    let mut malformed = 0;
    let read = |bytes| ClassFile::read(bytes).inspect_err(|_| malformed += 1).ok();
    let mut classes: Vec<_> = class_files.into_iter().filter_map(read).collect();
    classes.sort_by(|a, b| a.name().cmp(b.name()));
    classes.dedup_by(|a, b| a.name() == b.name());

    let drafts = classes.iter().map(|class| Ok((class, drafts(class)?)));
    let sound = drafts.filter_map(|it: Result<_>| it.inspect_err(|_| malformed += 1).ok());
    let (classes, drafts): (Vec<_>, Vec<_>) = sound.unzip();

    let hierarchy = Hierarchy::of(classes);
    let mut methods = Vec::new();
    for (caller, drafts) in drafts.into_iter().enumerate() {
        for Draft { mut graph, called } in drafts {
            for key in called.into_iter().filter_map(|it| hierarchy.resolve(it, caller)) {
                if !graph.calls.contains(&key) {
                    graph.calls.push(key);
                }
            }
            methods.push(graph);
        }
    }
    Graphs { methods, malformed }
}

/// A graph whose calls are yet to be resolved.
struct Draft<'c> {
    graph: MethodGraph,
    called: Vec<MemberRef<'c>>,
}

fn drafts<'c>(class: &'c ClassFile) -> Result<Vec<Draft<'c>>> {
    let codes = class.methods.iter().filter_map(|method| Bytecode::of(class, method).transpose());
    codes.map(|code| draft(&code?)).collect()
}

fn draft<'c>(code: &Bytecode<'c>) -> Result<Draft<'c>> {
    let (labels, edges) = nodes::connect(code, &labels::of(code)?);
    let graph = MethodGraph {
        key: key(code.class, code.method),
        name: format!("{}.{}", code.class.name().replace(['/', '$'], "."), code.method.name),
        parameters: code.parameters().into_iter().map(|(.., name)| name).collect(),
        labels,
        edges,
        calls: Vec::new(),
    };
    Ok(Draft { graph, called: called(code)? })
}

fn called<'c>(code: &Bytecode<'c>) -> Result<Vec<MemberRef<'c>>> {
    let member = |(_, op): (usize, &Op)| match op {
        Op::Invoke { member, .. } => Some(code.class.pool.member(*member)),
        _ => None,
    };
    code.ops().filter_map(member).collect()
}

fn key(class: &ClassFile, method: &MethodInfo) -> String {
    format!("{}.{}{}", class.name(), method.name, method.descriptor)
}
