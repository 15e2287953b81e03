//! Names the operation that each instruction performs, in words that Python's graphs use too.

use crate::format::{Bytecode, CompareOp, JumpOperands, MemberRef, MethodType, Op, Result, Type};

/// By instruction. One that only moves a value about has none.
pub fn of(code: &Bytecode) -> Result<Vec<Option<&'static str>>> {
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
                    Some(if constructs { "new" } else { call(member)? })
                }
            }
            Op::If(operands, relation, to) => Some(branch(code, index, operands, relation, to)?),
            Op::Goto(_) if keeps_comparison(code, index) => None,
            Op::InstanceOf(_) => (!matches!(code.op(index + 1), Op::If(..))).then_some("if"),
            _ => simple(op),
        };
        if !passes_value_on {
            is_computed = label.is_some() && !matches!(op, Op::Store(..) | Op::Increment(..))
                || index > 0 && keeps_comparison(code, index - 1);
        }
        labels.push(label);
    }
    Ok(labels)
}

fn simple(op: &Op) -> Option<&'static str> {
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

fn branch(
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
    let descriptor = |member| code.class.pool.member(member).map(|it| it.descriptor);
    Ok(match *code.op(index) {
        Op::InstanceOf(_) => true,
        Op::Invoke { member, .. } => descriptor(member)?.ends_with(")Z"),
        Op::GetField { member, .. } => descriptor(member)? == "Z",
        Op::Load(_, local) => match code.variable(local, index) {
            Some(variable) => variable.kind == Type::Bool,
            None => code.parameters().iter().any(|it| (it.0, it.1) == (local, Type::Bool)),
        },
        _ => false,
    })
}

fn builds_string(MemberRef { class, name, .. }: MemberRef) -> bool {
    matches!(class, "java/lang/StringBuilder" | "java/lang/StringBuffer")
        || class.is_empty() && name.starts_with("makeConcat")
}

fn call(member: MemberRef) -> Result<&'static str> {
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
