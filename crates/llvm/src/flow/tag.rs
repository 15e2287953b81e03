//! The tag of a Rust enum. rustc decodes it by arithmetic, which is done here for each variant, so
//! that a branch on the outcome can be named after the variants that take it.

use super::{EnumTag, IrExpr};
use crate::debug::{DiMember, DiNode};
use crate::ir::IrOp;
use crate::ir::syntax::truncate;

const DEEPEST: usize = 4;
const MOST_VARIANTS: usize = 256;

/// The tag of `subject`, an enum of this type, as it is loaded.
pub fn load(kind: DiNode, subject: String) -> EnumTag {
    EnumTag { subject, cases: cases(kind, DEEPEST) }
}

/// What an instruction makes of one tag and constants.
pub fn through(op: &IrOp, inputs: &[&IrExpr]) -> Option<EnumTag> {
    let tag = inputs.iter().find_map(|expr| expr.tag.as_deref())?;
    let case = |(index, (name, _)): (usize, &(String, u64))| {
        let value = |expr: &&IrExpr| match &expr.tag {
            Some(own) if own.subject == tag.subject => Some(own.cases.get(index)?.1),
            Some(_) => None,
            None if expr.text == "null" => Some(0),
            None => Some(expr.number()? as u64),
        };
        let values: Vec<_> = inputs.iter().map(value).collect::<Option<_>>()?;
        Some((name.clone(), evaluate(op, &values)?))
    };
    let cases = tag.cases.iter().enumerate().map(case).collect::<Option<_>>()?;
    Some(EnumTag { subject: tag.subject.clone(), cases })
}

/// A variant without a tag has every other number, which an enum inside it may tell apart.
fn cases(kind: DiNode, depth: usize) -> Vec<(String, u64)> {
    let Some((_, variants)) = kind.variants().filter(|_| depth > 0) else {
        return kind.constants().map(|(name, number)| (name.to_owned(), number)).collect();
    };
    let tagged = |variant: &DiMember| Some((variant.name.to_owned(), variant.tag?));
    let mut found: Vec<_> = variants.iter().filter_map(tagged).collect();
    if let Some(rest) = variants.iter().find(|variant| variant.tag.is_none()) {
        let own_offset =
            |kind: DiNode| kind.variants().map_or(Some(0), |(tag, _)| Some(tag?.offset));
        let start = |member: &DiMember| own_offset(member.kind).map(|inner| member.offset + inner);
        let content = rest.kind.members().find(|member| start(member) == own_offset(kind));
        let inner = content.map(|member| cases(member.kind, depth - 1)).unwrap_or_default();
        let other = found.iter().map(|&(_, number)| number).max().unwrap_or(0).wrapping_add(1);
        found.extend(inner.is_empty().then(|| (rest.name.to_owned(), other)));
        let nested = |(name, number)| (format!("{}({name})", rest.name), number);
        found.extend(inner.into_iter().map(nested));
    }
    found.truncate(MOST_VARIANTS);
    found
}

fn evaluate(op: &IrOp, values: &[u64]) -> Option<u64> {
    Some(match (op, values) {
        (IrOp::Cast { name: "zext" | "trunc" | "ptrtoint", from, to }, &[value]) => {
            truncate(truncate(value, from.kind), to)
        }
        (IrOp::Binary { name: "add", .. }, &[left, right]) => left.wrapping_add(right),
        (IrOp::Binary { name: "sub", .. }, &[left, right]) => left.wrapping_sub(right),
        (IrOp::Select(_), &[0, _, no]) => no,
        (IrOp::Select(_), &[_, yes, _]) => yes,
        (IrOp::Compare { predicate, operands }, &[left, right]) => {
            let order = truncate(left, operands[0].kind).cmp(&truncate(right, operands[0].kind));
            u64::from(match *predicate {
                "eq" => order.is_eq(),
                "ne" => order.is_ne(),
                "ult" => order.is_lt(),
                "ule" => order.is_le(),
                "ugt" => order.is_gt(),
                "uge" => order.is_ge(),
                _ => return None,
            })
        }
        _ => return None,
    })
}
