//! The control-flow graph of each method in a set of classes, and which of them call which.

use crate::format::{
    Bytecode, ClassFile, CompareOp, JumpOperands, MemberRef, MethodInfo, MethodType, Op, Result,
    Type,
};

/// The graphs of a set of classes.
#[derive(Debug)]
pub struct MethodGraphs {
    /// Every method that has code, in the order of the classes' names.
    pub methods: Vec<MethodGraph>,
    /// How many class files were left out.
    pub malformed: usize,
}

/// A method's control flow, with a node for each operation.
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
pub fn graphs<'a>(class_files: impl IntoIterator<Item = &'a [u8]>) -> MethodGraphs {
    let mut malformed = 0;
    let read = |bytes| ClassFile::read(bytes).inspect_err(|_| malformed += 1).ok();
    let mut classes: Vec<_> = class_files.into_iter().filter_map(read).collect();
    classes.sort_by(|a, b| a.name().cmp(b.name()));
    classes.dedup_by(|a, b| a.name() == b.name());

    let unresolved = classes.iter().map(|class| Ok((class, class_graphs(class)?)));
    let sound = unresolved.filter_map(|read: Result<_>| read.inspect_err(|_| malformed += 1).ok());
    let (classes, unresolved): (Vec<_>, Vec<_>) = sound.unzip();

    let hierarchy = ClassHierarchy::of(classes);
    let mut methods = Vec::new();
    for (caller, unresolved) in unresolved.into_iter().enumerate() {
        for UnresolvedGraph { mut graph, called } in unresolved {
            for key in called.into_iter().filter_map(|callee| hierarchy.resolve(callee, caller)) {
                if !graph.calls.contains(&key) {
                    graph.calls.push(key);
                }
            }
            methods.push(graph);
        }
    }
    MethodGraphs { methods, malformed }
}

/// A graph whose calls are yet to be resolved.
struct UnresolvedGraph<'c> {
    graph: MethodGraph,
    called: Vec<MemberRef<'c>>,
}

fn class_graphs<'c>(class: &'c ClassFile) -> Result<Vec<UnresolvedGraph<'c>>> {
    let codes = class.methods.iter().filter_map(|method| Bytecode::of(class, method).transpose());
    codes.map(|code| method_graph(&code?)).collect()
}

fn method_graph<'c>(code: &Bytecode<'c>) -> Result<UnresolvedGraph<'c>> {
    let (labels, edges) = connect(code, &label_instructions(code)?);
    let graph = MethodGraph {
        key: key(code.class, code.method),
        name: format!("{}.{}", code.class.name().replace(['/', '$'], "."), code.method.name),
        parameters: code.parameters().into_iter().map(|(.., name)| name).collect(),
        labels,
        edges,
        calls: Vec::new(),
    };
    Ok(UnresolvedGraph { graph, called: called(code)? })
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

/// Joins the instructions that have a label. Returns the nodes' labels, and the edges.
fn connect(
    code: &Bytecode,
    labels: &[Option<&'static str>],
) -> (Vec<&'static str>, Vec<(usize, usize)>) {
    let is_reached = reached(code);
    let operations: Vec<_> =
        (0..code.len()).filter(|&index| is_reached[index] && labels[index].is_some()).collect();
    let exit = operations.len() + 1;
    // What is no operation leads on to the next that is, so every instruction stands for a node.
    let node = |index: usize| 1 + operations.partition_point(|&operation| operation < index);

    let mut edges = vec![(0, node(0))];
    for &index in &operations {
        if matches!(code.op(index), Op::Return(_) | Op::Throw) {
            edges.push((node(index), exit));
        }
        edges.extend(successors(code, index).map(|next| (node(index), node(next))));
    }
    edges.sort_unstable();
    edges.dedup();
    let inner = operations.iter().filter_map(|&index| labels[index]);
    (["start"].into_iter().chain(inner).chain(["exit"]).collect(), edges)
}

/// By instruction: whether it can run when nothing is thrown.
fn reached(code: &Bytecode) -> Vec<bool> {
    let (mut is_reached, mut pending) = (vec![false; code.len()], vec![0]);
    while let Some(index) = pending.pop() {
        if !std::mem::replace(&mut is_reached[index], true) {
            pending.extend(successors(code, index));
        }
    }
    is_reached
}

fn successors(code: &Bytecode, index: usize) -> impl Iterator<Item = usize> {
    let op = code.op(index);
    op.targets().chain(op.falls_through().then_some(index + 1))
}

/// The operation that each instruction performs, in words that Python's graphs use too. One that
/// only moves a value about has none.
fn label_instructions(code: &Bytecode) -> Result<Vec<Option<&'static str>>> {
    let mut labels = Vec::with_capacity(code.len());
    let mut unconstructed = 0_usize;
    // Whether the value on top of the stack is the result of an operation, rather than a copy.
    let mut is_computed = false;
    for (index, op) in code.ops() {
        let mut passes_value_on = matches!(op, Op::Cast | Op::Shuffle(_));
        let label = match *op {
            Op::Store(..) => (!is_computed).then_some("="),
            Op::New(_) => {
                unconstructed += 1;
                None
            }
            Op::Invoke { member, .. } => {
                let member = code.class.pool.member(member)?;
                // Any other constructor is called as `super(…)` or `this(…)`.
                let constructs = member.name == "<init>" && unconstructed > 0;
                unconstructed -= usize::from(constructs);
                passes_value_on = member.is_boxing();
                if passes_value_on || builds_string(member) {
                    None
                } else {
                    Some(if constructs { "new" } else { call_label(member)? })
                }
            }
            Op::If(operands, relation, to) => {
                Some(branch_label(code, index, operands, relation, to)?)
            }
            Op::Goto(_) if keeps_comparison(code, index) => None,
            Op::InstanceOf(_) => (!matches!(code.op(index + 1), Op::If(..))).then_some("if"),
            _ => simple_label(op),
        };
        if !passes_value_on {
            is_computed = label.is_some() && !matches!(op, Op::Store(..) | Op::Increment(..))
                || index > 0 && keeps_comparison(code, index - 1);
        }
        labels.push(label);
    }
    Ok(labels)
}

fn simple_label(op: &Op) -> Option<&'static str> {
    Some(match *op {
        Op::Increment(_, ..0) => "-",
        Op::Increment(..) => "+",
        Op::LoadElement(_) => "load",
        Op::StoreElement(_) => "store",
        Op::Arithmetic(_, "<<" | ">>" | ">>>") => "shift",
        Op::Arithmetic(_, "&" | "|" | "^") => "bit",
        Op::Arithmetic(_, symbol) => symbol,
        Op::Negate(_) => "neg",
        Op::Convert(..) => "cast",
        Op::Goto(_) | Op::Subroutine(_) | Op::EndSubroutine => "goto",
        Op::Switch { .. } => "switch",
        Op::Return(_) => "return",
        Op::Throw => "throw",
        Op::GetField { .. } => "get",
        Op::PutField { .. } => "put",
        Op::NewArray { .. } => "new",
        Op::ArrayLength => "length",
        _ => return None,
    })
}

/// Whether an instruction is the jump between the `true` and the `false` of a comparison's value.
fn keeps_comparison(code: &Bytecode, index: usize) -> bool {
    matches!(*code.op(index), Op::Goto(to) if to == index + 2)
        && index > 0
        && matches!(code.op(index - 1), Op::Number(Type::Int, 1))
        && matches!(code.op(index + 1), Op::Number(Type::Int, 0))
}

fn branch_label(
    code: &Bytecode,
    index: usize,
    operands: JumpOperands,
    jumps_if: CompareOp,
    to: usize,
) -> Result<&'static str> {
    if operands == JumpOperands::ObjectAndNull
        || operands == JumpOperands::IntAndZero && index > 0 && gives_boolean(code, index - 1)?
    {
        return Ok("if");
    }
    // A jump mostly skips the code that its condition guards, but a loop's last repeats it.
    let closes_loop = to <= index
        && !code.ops().skip(index + 1).any(|(_, op)| op.targets().any(|later| later == to));
    let relation = if closes_loop { jumps_if } else { jumps_if.opposite() };
    Ok(["if==", "if!=", "if<", "if>=", "if>", "if<="][relation as usize])
}

fn gives_boolean(code: &Bytecode, index: usize) -> Result<bool> {
    let descriptor = |member| code.class.pool.member(member).map(|found| found.descriptor);
    Ok(match *code.op(index) {
        Op::InstanceOf(_) => true,
        Op::Invoke { member, .. } => descriptor(member)?.ends_with(")Z"),
        Op::GetField { member, .. } => descriptor(member)? == "Z",
        Op::Load(_, local) => match code.variable(local, index) {
            Some(variable) => variable.kind == Type::Bool,
            None => {
                code.parameters().iter().any(|&(own, kind, _)| own == local && kind == Type::Bool)
            }
        },
        _ => false,
    })
}

fn builds_string(MemberRef { class, name, .. }: MemberRef) -> bool {
    matches!(class, "java/lang/StringBuilder" | "java/lang/StringBuffer")
        || class.is_empty() && name.starts_with("makeConcat")
}

fn call_label(member: MemberRef) -> Result<&'static str> {
    let is_list = member.class.starts_with("java/util/") && member.class.ends_with("List");
    Ok(match member.name {
        // What is linked dynamically is a lambda.
        _ if member.class.is_empty() => "new",
        "size" | "length" if member.descriptor == "()I" => "length",
        "get" if is_list => "load",
        "set" | "add" if is_list => "store",
        "charAt" => "load",
        "sqrt" | "cbrt" => "sqrt",
        "abs" => "abs",
        "min" => "min",
        "max" => "max",
        "pow" => "pow",
        "exp" | "expm1" => "exp",
        "log" | "log2" | "log10" | "log1p" => "log",
        "sin" | "cos" | "tan" | "asin" | "acos" | "atan" | "atan2" => "trig",
        "sinh" | "cosh" | "tanh" | "asinh" | "acosh" | "atanh" => "trig",
        "round" | "rint" | "floor" | "ceil" => "round",
        "sum" => "sum",
        "product" | "prod" => "product",
        "mean" | "average" => "mean",
        "sort" | "sorted" => "sort",
        "reverse" | "reversed" => "reverse",
        "transpose" => "transpose",
        "dot" | "dotProduct" | "innerProduct" => "dot",
        "copy" | "clone" | "copyOf" | "copyOfRange" | "arraycopy" => "copy",
        _ => match MethodType::of(member.descriptor)?.result {
            None => "call:void",
            Some(Type::Float | Type::Double) => "call:number",
            Some(Type::Int | Type::Long | Type::Char) => "call:integer",
            Some(Type::Bool) => "call:boolean",
            Some(_) if member.descriptor.contains(")[") => "call:array",
            Some(_) => "call:object",
        },
    })
}

/// Finds the method that a call runs. A class is known by its index.
struct ClassHierarchy<'c> {
    /// In the order of their names.
    classes: Vec<&'c ClassFile<'c>>,
    /// By class: where the JVM looks for its methods. Itself, its superclasses, their interfaces.
    ancestors: Vec<Vec<usize>>,
    /// By class: those that it is an ancestor of.
    descendants: Vec<Vec<usize>>,
}

type FoundMethod<'c> = (usize, &'c MethodInfo<'c>);

impl<'c> ClassHierarchy<'c> {
    /// The classes must be in the order of their names.
    fn of(classes: Vec<&'c ClassFile<'c>>) -> Self {
        let ancestors: Vec<_> =
            (0..classes.len()).map(|class| ancestors(&classes, class)).collect();
        let mut descendants = vec![Vec::new(); classes.len()];
        for (class, ancestors) in ancestors.iter().enumerate() {
            ancestors.iter().for_each(|&ancestor| descendants[ancestor].push(class));
        }
        Self { classes, ancestors, descendants }
    }

    /// The key of the method that runs when code in the class `caller` calls `member`.
    fn resolve(&self, member: MemberRef, caller: usize) -> Option<String> {
        let named = position(&self.classes, member.class)?;
        let (class, method) = match self.look_up(named, member).next()? {
            found if found.1.has_code() => found,
            _ => self.implementation(named, member, caller)?,
        };
        let (class, method) = self.bridged(class, method).unwrap_or((class, method));
        Some(key(self.classes[class], method))
    }

    /// Each declaration that a class has or inherits, the nearest first.
    fn look_up(&self, class: usize, member: MemberRef) -> impl Iterator<Item = FoundMethod<'c>> {
        let is_meant =
            move |own: &&MethodInfo| own.name == member.name && own.descriptor == member.descriptor;
        let declared =
            move |&class: &usize| Some((class, self.classes[class].methods.iter().find(is_meant)?));
        self.ancestors[class].iter().filter_map(declared)
    }

    /// Code mostly works on objects of its own kind, so those come first, and then its package's.
    fn implementation(
        &self,
        named: usize,
        member: MemberRef,
        caller: usize,
    ) -> Option<FoundMethod<'c>> {
        let package =
            |class: usize| self.classes[class].name().rsplit_once('/').map(|(folder, _)| folder);
        let distance = |class: usize| {
            let is_own_kind = self.ancestors[class].contains(&caller);
            (class != caller, !is_own_kind, package(class) != package(caller))
        };
        let candidates = self.descendants[named].iter().filter_map(|&class| {
            Some((
                distance(class),
                self.look_up(class, member).find(|(_, method)| method.has_code())?,
            ))
        });
        Some(candidates.min_by_key(|(distance, _)| *distance)?.1)
    }

    /// What a method calls, if the compiler wrote it only to pass the call on.
    fn bridged(&self, class: usize, method: &'c MethodInfo<'c>) -> Option<FoundMethod<'c>> {
        if !method.is_generated() {
            return None;
        }
        let code = Bytecode::of(self.classes[class], method).ok()??;
        let member = called(&code).ok()?.into_iter().find(|callee| !callee.is_boxing())?;
        self.look_up(position(&self.classes, member.class)?, member)
            .find(|(_, method)| method.has_code())
    }
}

fn position(classes: &[&ClassFile], name: &str) -> Option<usize> {
    classes.binary_search_by(|class| class.name().cmp(name)).ok()
}

/// None is listed twice, though damaged classes may inherit from one another in a circle.
fn ancestors(classes: &[&ClassFile], class: usize) -> Vec<usize> {
    let superclass = |class: usize| position(classes, classes[class].superclass()?);
    let mut found = Vec::new();
    let mut next = Some(class);
    while let Some(class) = next.filter(|next| !found.contains(next)) {
        found.push(class);
        next = superclass(class);
    }
    let mut visited = 0;
    while let Some(&class) = found.get(visited) {
        for interface in classes[class].interfaces().filter_map(|name| position(classes, name)) {
            if !found.contains(&interface) {
                found.push(interface);
            }
        }
        visited += 1;
    }
    found
}
