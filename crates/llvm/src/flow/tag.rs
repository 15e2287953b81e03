//! The tag of a Rust enum. rustc decodes it by arithmetic, which is done here for each variant, so
//! that a branch on the outcome can be named after the variants that take it.

use super::Term;
use crate::debug::Node;
use crate::ir::Op;

const DEEPEST: usize = 4;
const MOST_VARIANTS: usize = 256;

#[derive(Clone)]
pub struct Tag {
    pub subject: String,
    /// Each variant, with what the register holds for it.
    cases: Vec<(String, u64)>,
}

impl Tag {
    pub fn of(kind: Node, subject: String) -> Self {
        Self { subject, cases: cases(kind, DEEPEST) }
    }

    pub fn variants(&self, is_it: impl Fn(u64) -> bool) -> Vec<String> {
        self.cases.iter().filter(|case| is_it(case.1)).map(|case| case.0.clone()).collect()
    }

    /// What an instruction makes of one tag and constants.
    pub fn through(op: &Op, inputs: &[&Term]) -> Option<Self> {
        let tag = inputs.iter().find_map(|term| term.tag.as_deref())?;
        let case = |(index, (name, _)): (usize, &(String, u64))| {
            let value = |term: &&Term| match &term.tag {
                Some(own) => {
                    own.cases.get(index).filter(|_| own.subject == tag.subject).map(|it| it.1)
                }
                None => term.number().map(|it| it as u64).or((term.text == "null").then_some(0)),
            };
            let values: Vec<_> = inputs.iter().map(value).collect::<Option<_>>()?;
            Some((name.clone(), evaluate(op, &values)?))
        };
        let cases = tag.cases.iter().enumerate().map(case).collect::<Option<_>>()?;
        Some(Self { subject: tag.subject.clone(), cases })
    }
}

/// A variant without a tag has every other number, which an enum inside it may tell apart.
fn cases(kind: Node, depth: usize) -> Vec<(String, u64)> {
    let Some((_, variants)) = kind.variants().filter(|_| depth > 0) else {
        return kind.constants().map(|(name, number)| (name.to_owned(), number)).collect();
    };
    let mut found: Vec<_> =
        variants.iter().filter_map(|it| Some((it.name.to_owned(), it.tag?))).collect();
    if let Some(rest) = variants.iter().find(|it| it.tag.is_none()) {
        let own_offset = |kind: Node| kind.variants().map_or(Some(0), |it| Some(it.0?.offset));
        let content = rest
            .kind
            .members()
            .find(|it| own_offset(it.kind).map(|inner| it.offset + inner) == own_offset(kind));
        let inner = content.map(|it| cases(it.kind, depth - 1)).unwrap_or_default();
        let other = found.iter().map(|it| it.1).max().unwrap_or(0).wrapping_add(1);
        found.extend(inner.is_empty().then(|| (rest.name.to_owned(), other)));
        found.extend(
            inner.into_iter().map(|(name, number)| (format!("{}({name})", rest.name), number)),
        );
    }
    found.truncate(MOST_VARIANTS);
    found
}

pub fn cut(number: u64, ir_kind: &str) -> u64 {
    let bits: u32 = ir_kind.trim_start_matches('i').parse().unwrap_or(64);
    number & u64::MAX >> 64u32.saturating_sub(bits).min(63)
}

fn evaluate(op: &Op, values: &[u64]) -> Option<u64> {
    Some(match (op, values) {
        (Op::Cast { name: "zext" | "trunc" | "ptrtoint", from, to }, &[value]) => {
            cut(cut(value, from.kind), to)
        }
        (Op::Binary { name: "add", .. }, &[left, right]) => left.wrapping_add(right),
        (Op::Binary { name: "sub", .. }, &[left, right]) => left.wrapping_sub(right),
        (Op::Select(_), &[condition, yes, no]) => {
            if condition == 0 {
                no
            } else {
                yes
            }
        }
        (Op::Compare { predicate, operands }, &[left, right]) => {
            let order = cut(left, operands[0].kind).cmp(&cut(right, operands[0].kind));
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
