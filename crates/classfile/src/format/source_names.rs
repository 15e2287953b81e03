//! Names for the variables of a class that has none, from the same source compiled with `-g`.
//!
//! The two may come from different compilers or different versions of the source. So a method gets
//! names only if both do the same steps on the same locals.

use super::code::Variable;
use super::{Class, Code, Member, Method, Op};

/// What must agree of one instruction, or of a constant and the store that takes it.
#[derive(PartialEq)]
enum Step {
    Other(String),
    /// It is compiled only with `-g` if the variable is `final`.
    Constant {
        value: String,
        local: u16,
    },
}

/// By instruction, the variable that it reads or writes; and the parameters.
pub(super) struct SourceNames<'c> {
    pub accessed: Vec<Option<Variable<'c>>>,
    pub parameters: Vec<Variable<'c>>,
}

pub(super) fn of<'c>(code: &Code<'c>, recompiled: &'c Class<'c>) -> Option<SourceNames<'c>> {
    let own = steps(code);
    let namesakes = recompiled.methods.iter().filter(|other| are_namesakes(code.method, other));
    let mut agreeing: Vec<_> = namesakes
        .filter_map(|method| Code::of(recompiled, method).ok().flatten())
        .filter_map(|twin| Some((paired(&own, &steps(&twin))?, twin)))
        .collect();
    if agreeing.len() > 1 {
        agreeing.retain(|(_, twin)| twin.lines[0] == code.lines[0]);
    }
    let [(pairs, twin)] = agreeing.as_slice() else { return None };
    let mut accessed = vec![None; code.len()];
    for &(own, other) in pairs {
        if let Op::Load(_, local) | Op::Store(_, local) | Op::Increment(local, _) = *twin.op(other)
        {
            accessed[own] = twin.variable(local, other).cloned();
        }
    }
    Some(SourceNames { accessed, parameters: twin.variables_at_entry().cloned().collect() })
}

/// Compilers number a class's lambdas in different orders.
fn are_namesakes(own: &Method, other: &Method) -> bool {
    let unnumbered = |method: &Method| match method.name.starts_with("lambda$") {
        true => method.name.trim_end_matches(|last: char| last.is_ascii_digit()).to_owned(),
        false => method.name.clone(),
    };
    own.descriptor == other.descriptor
        && own.is_static() == other.is_static()
        && unnumbered(own) == unnumbered(other)
}

/// The instructions of each that do the same step. None unless all steps agree.
fn paired(own: &[(usize, Step)], twins: &[(usize, Step)]) -> Option<Vec<(usize, usize)>> {
    let (mut pairs, mut own) = (Vec::new(), own.iter().peekable());
    for (other, step) in twins {
        match own.next_if(|(_, own)| own == step) {
            Some((own, _)) => pairs.push((*own, *other)),
            None if matches!(step, Step::Constant { .. }) => {}
            None => return None,
        }
    }
    own.peek().is_none().then_some(pairs)
}

fn steps(code: &Code) -> Vec<(usize, Step)> {
    let (pool, mut steps) = (&code.class.pool, Vec::new());
    for (index, op) in code.ops() {
        let text = match op {
            Op::Nothing | Op::Shuffle(_) | Op::Cast | Op::Goto(_) | Op::New(_) => continue,
            Op::Invoke { member, .. }
            | Op::GetField { member, .. }
            | Op::PutField { member, .. } => match pool.member(*member) {
                Ok(member) if is_compilers_choice(member) => continue,
                member => member.map_or("", |member| member.name).to_owned(),
            },
            Op::Constant(constant) => {
                pool.literal(*constant).map(|(_, text)| text).unwrap_or_default()
            }
            Op::InstanceOf(class) => pool.class(*class).unwrap_or_default().to_owned(),
            Op::If(operands, relation, _) => format!("{operands:?} {relation:?}"),
            Op::Switch { cases, .. } => format!("switch {}", cases.len()),
            _ => format!("{op:?}"),
        };
        let follows_constant =
            index > 0 && matches!(code.op(index - 1), Op::Number(..) | Op::Constant(_));
        let step = match (op, steps.last()) {
            (&Op::Store(_, local), Some((_, Step::Other(value)))) if follows_constant => {
                let step = Step::Constant { value: String::clone(value), local };
                steps.pop();
                step
            }
            _ => Step::Other(text),
        };
        steps.push((index, step));
    }
    steps
}

/// How strings are joined, null is checked and private members are reached.
fn is_compilers_choice(Member { class, name, .. }: Member) -> bool {
    matches!(class, "java/lang/StringBuilder" | "java/lang/StringBuffer")
        && matches!(name, "<init>" | "append" | "toString")
        || class == "java/lang/String" && name == "valueOf"
        || matches!(name, "getClass" | "requireNonNull")
        || name.starts_with("access$")
}
