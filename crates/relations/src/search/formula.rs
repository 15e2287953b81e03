//! Reads a relation as a user writes it, such as `f(2 * x) == 2 * f(x)`.

use std::f64::consts::PI;

use super::value::{NumberOp, PlainValue, RelationOp, UnaryOp};

/// Nesting is bounded by this too, and so is the stack.
const LONGEST_FORMULA: usize = 500;

#[derive(Clone, Debug, PartialEq)]
pub struct RelationFormula {
    pub sides: [FormulaNode; 2],
    pub comparison: RelationOp,
}

#[derive(Clone, Debug, PartialEq)]
pub enum FormulaNode {
    Literal(PlainValue),
    Input(usize),
    Call(String, Vec<FormulaNode>),
    Shuffle(Box<FormulaNode>),
    Unary(UnaryOp, Box<FormulaNode>),
    Binary(NumberOp, Box<[FormulaNode; 2]>),
}

impl RelationFormula {
    pub fn parse(text: &str, inputs: &[&str]) -> Result<Self, String> {
        if text.chars().count() > LONGEST_FORMULA {
            return Err(format!("the limit is {LONGEST_FORMULA} characters; split it in two"));
        }
        if text.contains("**") || text.contains('^') {
            return Err("there are no powers; write a product, like x * x".into());
        }
        let parser = &mut FormulaParser { rest: text, inputs };
        let left = parser.sum()?;
        let comparison = [RelationOp::Equal, RelationOp::AtMost, RelationOp::AtLeast];
        let comparison = comparison.into_iter().find(|op| parser.takes(op.symbol()));
        let comparison = comparison.ok_or_else(|| parser.expected("==, <= or >="))?;
        let formula = Self { sides: [left, parser.sum()?], comparison };
        if !parser.rest.trim().is_empty() {
            return Err(parser.expected("the end"));
        }
        if formula.calls().is_empty() {
            let advice = "write one like f(x), or like Matrix.sort(x) if a built-in has its name";
            return Err(format!("it calls no function of yours; {advice}"));
        }
        Ok(formula)
    }

    /// The name of each function that it calls, outermost first.
    pub fn calls(&self) -> Vec<&str> {
        self.sides.iter().flat_map(FormulaNode::calls).collect()
    }
}

impl FormulaNode {
    fn calls(&self) -> Vec<&str> {
        match self {
            Self::Literal(_) | Self::Input(_) => Vec::new(),
            Self::Call(name, arguments) => {
                let inner = arguments.iter().flat_map(Self::calls);
                [name.as_str()].into_iter().chain(inner).collect()
            }
            Self::Shuffle(inner) | Self::Unary(_, inner) => inner.calls(),
            Self::Binary(_, operands) => operands.iter().flat_map(Self::calls).collect(),
        }
    }
}

struct FormulaParser<'t> {
    rest: &'t str,
    inputs: &'t [&'t str],
}

impl<'t> FormulaParser<'t> {
    fn takes(&mut self, symbol: &str) -> bool {
        self.rest.trim_start().strip_prefix(symbol).map(|rest| self.rest = rest).is_some()
    }

    fn expected(&self, what: &str) -> String {
        match self.rest.trim() {
            "" => format!("{what} is missing at its end"),
            rest => format!("{what} is expected at `{rest}`"),
        }
    }

    fn sum(&mut self) -> Result<FormulaNode, String> {
        self.chain([NumberOp::Add, NumberOp::Subtract], |parser| {
            parser.chain([NumberOp::Multiply, NumberOp::Divide], Self::operand)
        })
    }

    fn chain(
        &mut self,
        operators: [NumberOp; 2],
        operand: fn(&mut Self) -> Result<FormulaNode, String>,
    ) -> Result<FormulaNode, String> {
        let mut left = operand(self)?;
        while let Some(operator) = operators.into_iter().find(|op| self.takes(op.symbol())) {
            left = FormulaNode::Binary(operator, Box::new([left, operand(self)?]));
        }
        Ok(left)
    }

    fn operand(&mut self) -> Result<FormulaNode, String> {
        if self.takes("-") {
            let operands = [FormulaNode::Literal(PlainValue::Integer(0)), self.operand()?];
            return Ok(FormulaNode::Binary(NumberOp::Subtract, Box::new(operands)));
        }
        if self.takes("(") {
            let inner = self.sum()?;
            return self.takes(")").then_some(inner).ok_or_else(|| self.expected(")"));
        }
        match self.word() {
            "" => Err(self.expected("a number, an input or a call")),
            word if word.starts_with(|c: char| c.is_ascii_digit() || c == '.') => {
                let integer = word.parse().map(PlainValue::Integer);
                let number = integer.or_else(|_| word.parse().map(PlainValue::Number));
                number.map(FormulaNode::Literal).map_err(|_| {
                    format!("`{word}` is no number; write a product with *, like 2 * x")
                })
            }
            name if self.takes("(") => self.call(name),
            name => match self.inputs.iter().position(|input| *input == name) {
                Some(input) => Ok(FormulaNode::Input(input)),
                None if name == "pi" => Ok(FormulaNode::Literal(PlainValue::Number(PI))),
                None => Err(format!("`{name}` is no input; add it to `inputs`")),
            },
        }
    }

    /// A name, or a number with the sign of its exponent.
    fn word(&mut self) -> &'t str {
        let rest = self.rest.trim_start();
        let is_number = rest.starts_with(|c: char| c.is_ascii_digit());
        let ends = |&(at, c): &(usize, char)| {
            let is_sign = is_number && "+-".contains(c) && rest[..at].ends_with(['e', 'E']);
            !(c.is_alphanumeric() || "_.$".contains(c) || is_sign)
        };
        let (word, rest) =
            rest.split_at(rest.char_indices().find(ends).map_or(rest.len(), |(at, _)| at));
        self.rest = rest;
        word
    }

    fn call(&mut self, name: &str) -> Result<FormulaNode, String> {
        let mut arguments = vec![self.sum()?];
        while self.takes(",") {
            arguments.push(self.sum()?);
        }
        if !self.takes(")") {
            return Err(self.expected("a comma or )"));
        }
        let unary = UnaryOp::NAMED.iter().find(|(known, _)| *known == name).map(|&(_, op)| op);
        if arguments.len() > 1 || unary.is_none() && name != "shuffle" {
            return Ok(FormulaNode::Call(name.to_owned(), arguments));
        }
        let argument = Box::new(arguments.remove(0));
        match unary {
            Some(unary) => Ok(FormulaNode::Unary(unary, argument)),
            None if argument.calls().is_empty() => Ok(FormulaNode::Shuffle(argument)),
            None => Err("only inputs can be shuffled; compare results with sort".into()),
        }
    }
}
