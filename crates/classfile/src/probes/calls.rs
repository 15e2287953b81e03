//! Probes for entering a method, its arguments, and each way of leaving it.

use std::ops::Range;

use runsayer_trace::SiteKind;

use super::plan::{MethodPlan, traits};
use crate::flow::{InitPhase, JvmExpr};
use crate::format::{Bytecode, CatchAll, NewConstants, Op, Snippet, Type};
use crate::hooks::pausing;

/// Its constructor never throws.
const OBJECT: &str = "java/lang/Object";

/// Returns the function's site. The site of what it raises is the next.
pub fn enter(plan: &mut MethodPlan) -> u32 {
    let (method, token) = (plan.code.method, plan.token());
    let entry = plan.site(SiteKind::Function, 0, &method.name, b"");
    plan.site(SiteKind::Raise, 0, &method.name, b"");
    if method.is_constructor() {
        plan.table.traits[entry as usize] = traits::CONSTRUCTOR;
    }
    let site = plan.push_site(Snippet::default(), entry, 0);
    let probe = plan.call(site, ("enter", "(I)I")).store(Type::Int, token);
    plan.edits.prologue.extend(probe.0);
    for (local, kind, name) in plan.code.parameters() {
        // The compiler's own parameters, such as an inner class's way to its outer object.
        if !name.starts_with("this$") && !name.starts_with("$enum$") {
            let site = plan.value_site(SiteKind::Argument, 0, &JvmExpr::new(kind, name), "");
            let probe = plan.observe(Snippet::default().load(kind, local), "pass", kind, site);
            plan.edits.prologue.extend(probe);
        }
    }
    if !method.is_static() && !method.is_constructor() {
        let site = plan.value_site(SiteKind::Local, 0, &JvmExpr::new(Type::Object, "this"), "");
        let this = Snippet::default().load(Type::Object, 0);
        let probe = plan.observe(this, "valueIfCold", Type::Object, site);
        plan.edits.prologue.extend(probe);
    }
    let line = plan.table.declaration(plan.code, plan.table.sites[entry as usize].line);
    plan.table.sites[entry as usize..].iter_mut().for_each(|site| site.line = line);
    entry
}

pub fn leave(plan: &mut MethodPlan, entry: u32) {
    let code = plan.code;
    for (index, op) in code.ops() {
        match (op, plan.flow.step(index)) {
            (Op::Return(_), Some(_)) => {
                let result = result(plan, index);
                let left = plan.probe(Snippet::default(), ("leave", "(II)V"), entry, 0);
                plan.edits.at[index].before.extend(result.into_iter().chain(left));
            }
            (_, Some(step))
                if step.phase == InitPhase::Delegating
                    && code.member(index).is_some_and(|callee| callee.class != OBJECT) =>
            {
                delegate(plan, index);
            }
            _ => {}
        }
    }
    for phase in [InitPhase::BeforeSuper, InitPhase::Ready] {
        let is_covered = |index| plan.flow.step(index).is_some_and(|step| step.phase == phase);
        let covers = ranges(code.len(), is_covered);
        if !covers.is_empty() {
            let exception = Snippet::default().copy(Type::Object);
            let probe = plan.probe(exception, ("raise", "(Ljava/lang/Throwable;II)V"), entry, 0);
            let (code, is_before_super) =
                (Snippet(probe).throw().0, phase == InitPhase::BeforeSuper);
            plan.edits.catch_alls.push(CatchAll { covers, is_before_super, code });
        }
    }
}

/// A constructor's result is its object, and another method without one returns null.
fn result(plan: &mut MethodPlan, index: usize) -> Vec<u8> {
    let (code, start) = (plan.code, Snippet::default());
    let (pushed, expr) = match (code.op(index), code.signature.result) {
        (&Op::Return(Some(kind)), declared) => {
            let kind = kind.refined(declared.unwrap_or(kind));
            (start.copy(kind), JvmExpr { kind, ..plan.flow.inputs::<1>(index)[0].typed_as(kind) })
        }
        _ if code.returns_its_object() => {
            (start.load(Type::Object, 0), JvmExpr::new(Type::Object, "this"))
        }
        _ => (start.null(), JvmExpr::new(Type::Object, "return")),
    };
    let site = plan.value_site(SiteKind::Return, index, &expr, "");
    plan.observe(pushed, "pass", expr.kind, site)
}

/// No handler can see what `super(…)` throws, so the constructor that is called reports it.
fn delegate(plan: &mut MethodPlan, index: usize) {
    let [before, after] = [1, 0].map(|has_begun| {
        let pushed = Snippet::default().number(has_begun).load(Type::Int, plan.token());
        plan.call(pushed, ("delegate", "(ZI)V")).0
    });
    plan.edits.at[index].before.extend(before);
    plan.edits.at[index].after.extend(after);
}

pub fn ranges(count: usize, is_inside: impl Fn(usize) -> bool) -> Vec<Range<usize>> {
    let mut ranges = Vec::<Range<usize>>::new();
    for index in (0..count).filter(|&index| is_inside(index)) {
        match ranges.last_mut() {
            Some(last) if last.end == index => last.end += 1,
            _ => ranges.push(index..index + 1),
        }
    }
    ranges
}

/// The code of a static initialiser during which nothing is recorded: it runs once, in whichever
/// test or input comes first. None if there is no room for that.
pub fn pause_throughout(code: &Bytecode, additions: &mut NewConstants) -> Option<Vec<u8>> {
    let checkpoint = additions.checkpoint();
    let applied = pausing(code, additions).apply(code, additions);
    applied.inspect_err(|_| additions.restore(checkpoint)).ok()
}
