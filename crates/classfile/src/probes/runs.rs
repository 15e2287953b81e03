//! Probes for the method whose outermost calls become runs. They lie around its other probes.

use super::plan::MethodPlan;
use crate::format::{Bytecode, Op, Snippet, Type};

const CALLS: &str = "java/runsayer/Calls";
/// Kotlin passes a `suspend` function its continuation last.
const SUSPENDING: &str = "Lkotlin/coroutines/Continuation;)Ljava/lang/Object;";

/// Passes on the receiver and the arguments. Returns the local that says whether the call is
/// outermost.
pub fn begin(plan: &mut MethodPlan) -> u16 {
    let token = plan.new_local();
    let mut probe = call(plan, Snippet::default(), "begin", "()I").store(Type::Int, token);
    for (local, kind, name) in inputs(plan.code) {
        let name = plan.table.additions.string(&name);
        let pushed = boxed(plan, probe.load(kind, local), kind).constant(name);
        let descriptor = "(Ljava/lang/Object;Ljava/lang/String;I)V";
        probe = call(plan, pushed.load(Type::Int, token), "argument", descriptor);
    }
    let probe = call(plan, probe.load(Type::Int, token), "start", "(I)V");
    plan.edits.prologue.extend(probe.0);
    token
}

/// Passes on the result or the exception. Call it once the method has all of its other probes.
pub fn end(plan: &mut MethodPlan, token: u16) {
    let code = plan.code;
    for (index, op) in code.ops() {
        if let (Op::Return(_), Some(_)) = (op, plan.flow.step(index)) {
            let result = match code.signature.result {
                Some(kind) => boxed(plan, Snippet::default().copy(kind), kind),
                None if code.returns_its_object() => Snippet::default().load(Type::Object, 0),
                None => Snippet::default().null(),
            };
            let pushed = result.load(Type::Int, token);
            let probe = call(plan, pushed, "returned", "(Ljava/lang/Object;I)V");
            plan.edits.at[index].before.extend(probe.0);
        }
    }
    let pushed = Snippet::default().copy(Type::Object).load(Type::Int, token);
    let probe = call(plan, pushed, "raised", "(Ljava/lang/Throwable;I)V").0;
    for handler in &mut plan.edits.catch_alls {
        let throw = handler.code.len() - 1;
        handler.code.splice(throw..throw, probe.iter().copied());
    }
}

/// The local, type and name of each part of a call's input.
fn inputs(code: &Bytecode) -> Vec<(u16, Type, String)> {
    let method = code.method;
    let mut inputs = code.parameters();
    let suspends = method.descriptor.ends_with(SUSPENDING);
    for (local, _, name) in &mut inputs {
        // Its parameters come into scope only after it has found out where to resume.
        if let Some(first) = code.first_name_in(*local).filter(|_| suspends) {
            first.clone_into(name);
        }
        // What a Kotlin extension extends.
        if name.starts_with("$this") {
            *name = if method.is_static() { "this" } else { "receiver" }.to_owned();
        }
        *name = name.trim_start_matches('$').to_owned();
    }
    if let Some((_, _, name)) = inputs.last_mut().filter(|_| suspends) {
        // As `Calls.java` knows them. One that can be resumed first asks whether it is being so.
        let can_be_resumed = code.ops().take(2).any(|(_, op)| matches!(op, Op::InstanceOf(_)));
        *name = if can_be_resumed { "$completion" } else { "$passedOn" }.to_owned();
    }
    if !method.is_static() && !method.is_constructor() {
        inputs.insert(0, (0, Type::Object, "this".to_owned()));
    }
    inputs
}

fn call(plan: &mut MethodPlan, pushed: Snippet, name: &str, descriptor: &str) -> Snippet {
    pushed.invoke(plan.table.additions.method(CALLS, name, descriptor))
}

fn boxed(plan: &mut MethodPlan, pushed: Snippet, kind: Type) -> Snippet {
    pushed.boxed(kind, &mut plan.table.additions)
}
