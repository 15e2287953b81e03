//! Probes for what is assigned, for divisions and overflows, and for other values on their way.

use runsayer_trace::SiteKind;

use super::plan::MethodPlan;
use crate::flow::{ExprOrigin, JvmExpr};
use crate::format::{Op, Snippet, Type};

pub fn add(plan: &mut MethodPlan) {
    for index in plan.probe_points() {
        match *plan.code.op(index) {
            Op::Store(..) if matches!(plan.code.op(index + 1), Op::Lock) => {}
            Op::Store(..) => assignment(plan, index, SiteKind::Local),
            Op::PutField { is_static: true, .. } => assignment(plan, index, SiteKind::Global),
            Op::StoreElement(_)
                if plan.flow.inputs::<3>(index)[0].origin == ExprOrigin::FreshArray => {}
            Op::PutField { .. } | Op::StoreElement(_) => assignment(plan, index, SiteKind::Field),
            Op::Increment(local, step) => increment(plan, index, local, step),
            Op::Arithmetic(kind, "/" | "%") => division(plan, index, kind),
            Op::Arithmetic(..) | Op::Convert(_, Some(_)) => {
                overflow(plan, index);
                expression(plan, index);
            }
            _ => {}
        }
    }
}

fn is_in_source(target: &JvmExpr) -> bool {
    target.origin != ExprOrigin::Temporary && !target.text.contains("this$")
}

fn assignment(plan: &mut MethodPlan, index: usize, kind: SiteKind) {
    let [value] = plan.flow.inputs(index);
    let target = plan.flow.assigned(index).filter(|target| is_in_source(target));
    let Some(target) = target.filter(|_| value.can_be_observed()) else { return };
    let observed = JvmExpr { origin: value.origin, ..target.clone() };
    let site = plan.value_site(kind, index, &observed, &value.text);
    // Keeping a range up to date costs more than the body of a tight loop.
    let name = if value.is_literal() || plan.is_in_loop[index] { "valueIfCold" } else { "assign" };
    let probe = plan.observe(Snippet::default().copy(target.kind), name, target.kind, site);
    plan.edits.at[index].before.extend(probe);
}

fn increment(plan: &mut MethodPlan, index: usize, local: u16, step: i16) {
    let Some(target) = plan.flow.assigned(index).filter(|target| is_in_source(target)) else {
        return;
    };
    let site = plan.value_site(SiteKind::Local, index, target, &format!("+= {step}"));
    let probe =
        plan.observe(Snippet::default().load(Type::Int, local), "valueIfCold", Type::Int, site);
    plan.edits.at[index].after.extend(probe);
}

fn division(plan: &mut MethodPlan, index: usize, kind: Type) {
    let Some(result) = plan.flow.output(index) else { return };
    plan.operand_sites(index, plan.flow.inputs(index), &result.text);
    let site = plan.value_site(SiteKind::Division, index, result, "");
    let operands = plan.observe_pair("operands", kind, site, 0);
    plan.edits.at[index].before.extend(operands);
    glance(plan, index, kind, site);
}

/// Adding a constant is left out: it is most of a loop's arithmetic, and seldom what overflows.
fn overflow(plan: &mut MethodPlan, index: usize) {
    let Some(text) = plan.flow.output(index).map(|result| &result.text) else { return };
    let site = |plan: &mut MethodPlan| plan.site(SiteKind::Overflow, index, text, text.as_bytes());
    let [last] = plan.flow.inputs(index);
    let probe = match *plan.code.op(index) {
        Op::Arithmetic(kind @ (Type::Int | Type::Long), symbol) => {
            let has_literal = plan.flow.inputs::<2>(index).into_iter().any(JvmExpr::is_literal);
            let operator = match symbol {
                "+" if !has_literal => 0,
                "-" if !has_literal => 1,
                "*" => 2,
                _ => return,
            };
            let site = site(plan);
            plan.observe_pair("overflow", kind, site, operator)
        }
        Op::Convert(Type::Int, Some("int")) if last.kind == Type::Long => {
            let site = site(plan);
            plan.observe(Snippet::default().copy(Type::Long), "narrow", Type::Long, site)
        }
        _ => return,
    };
    plan.edits.at[index].before.extend(probe);
}

/// Any other consumer observes the value itself.
fn expression(plan: &mut MethodPlan, index: usize) {
    let Some(result) = plan.flow.output(index) else { return };
    let is_unobserved = result.consumer.is_some_and(|consumer| match plan.code.op(consumer) {
        Op::Arithmetic(_, symbol) => !matches!(*symbol, "/" | "%"),
        op => matches!(op, Op::Convert(..) | Op::Negate(_) | Op::Invoke { .. }),
    });
    if is_unobserved {
        let site = plan.value_site(SiteKind::Expression, index, result, "");
        glance(plan, index, result.kind, site);
    }
}

fn glance(plan: &mut MethodPlan, index: usize, kind: Type, site: u32) {
    let probe = plan.observe(Snippet::default().copy(kind), "valueIfCold", kind, site);
    plan.edits.at[index].after.extend(probe);
}
