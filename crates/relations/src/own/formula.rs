//! Reads a relation as a user writes it, such as `f(2 * x) == 2 * f(x)`.

use crate::operation::{Binary, Unary};
use crate::{Comparison, Value};

/// Nesting is bounded by this too, and so is the stack.
const LONGEST: usize = 500;

#[derive(Clone, Debug, PartialEq)]
pub struct Formula {
    pub(super) sides: [Expression; 2],
    pub(super) comparison: Comparison,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Expression {
    Literal(Value),
    Input(usize),
    Call(String, Vec<Expression>),
    Shuffle(Box<Expression>),
    Unary(Unary, Box<Expression>),
    Binary(Binary, Box<[Expression; 2]>),
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct BadFormula(String);

type Result<T> = std::result::Result<T, BadFormula>;

impl Formula {
    pub fn parse(text: &str, inputs: &[&str]) -> Result<Self> {
        if text.chars().count() > LONGEST {
            return Err(BadFormula(format!("the limit is {LONGEST} characters; split it in two")));
        }
        if text.contains("**") || text.contains('^') {
            return Err(BadFormula("there are no powers; write a product, like x * x".into()));
        }
        let parser = &mut Parser { rest: text, inputs };
        let left = parser.sum()?;
        let comparison = [Comparison::Equal, Comparison::AtMost, Comparison::AtLeast];
        let comparison = comparison.into_iter().find(|it| parser.takes(it.symbol()));
        let comparison = comparison.ok_or_else(|| parser.expected("==, <= or >="))?;
        let formula = Self { sides: [left, parser.sum()?], comparison };
        if !parser.rest.trim().is_empty() {
            return Err(parser.expected("the end"));
        }
        if formula.calls().is_empty() {
            let advice = "write one like f(x), or like Matrix.sort(x) if a built-in has its name";
            return Err(BadFormula(format!("it calls no function of yours; {advice}")));
        }
        Ok(formula)
    }

    /// The name of each function that it calls, outermost first.
    pub fn calls(&self) -> Vec<&str> {
        self.sides.iter().flat_map(Expression::calls).collect()
    }
}

impl Expression {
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

struct Parser<'t> {
    rest: &'t str,
    inputs: &'t [&'t str],
}

impl<'t> Parser<'t> {
    fn takes(&mut self, symbol: &str) -> bool {
        self.rest.trim_start().strip_prefix(symbol).map(|rest| self.rest = rest).is_some()
    }

    fn expected(&self, what: &str) -> BadFormula {
        BadFormula(match self.rest.trim() {
            "" => format!("{what} is missing at its end"),
            rest => format!("{what} is expected at `{rest}`"),
        })
    }

    fn sum(&mut self) -> Result<Expression> {
        self.chain([Binary::Add, Binary::Subtract], |it| {
            it.chain([Binary::Multiply, Binary::Divide], Self::operand)
        })
    }

    fn chain(
        &mut self,
        operators: [Binary; 2],
        operand: fn(&mut Self) -> Result<Expression>,
    ) -> Result<Expression> {
        let mut left = operand(self)?;
        while let Some(operator) = operators.into_iter().find(|it| self.takes(it.symbol())) {
            left = Expression::Binary(operator, Box::new([left, operand(self)?]));
        }
        Ok(left)
    }

    fn operand(&mut self) -> Result<Expression> {
        if self.takes("-") {
            let operands = [Expression::Literal(Value::Integer(0)), self.operand()?];
            return Ok(Expression::Binary(Binary::Subtract, Box::new(operands)));
        }
        if self.takes("(") {
            let inner = self.sum()?;
            return self.takes(")").then_some(inner).ok_or_else(|| self.expected(")"));
        }
        match self.word() {
            "" => Err(self.expected("a number, an input or a call")),
            word if word.starts_with(|it: char| it.is_ascii_digit() || it == '.') => {
                let number =
                    word.parse().map(Value::Integer).or_else(|_| word.parse().map(Value::Number));
                number.map(Expression::Literal).map_err(|_| {
                    BadFormula(format!("`{word}` is no number; write a product with *, like 2 * x"))
                })
            }
            name if self.takes("(") => self.call(name),
            name => match self.inputs.iter().position(|input| *input == name) {
                Some(input) => Ok(Expression::Input(input)),
                None if name == "pi" => {
                    Ok(Expression::Literal(Value::Number(std::f64::consts::PI)))
                }
                None => Err(BadFormula(format!("`{name}` is no input; add it to `inputs`"))),
            },
        }
    }

    /// A name, or a number with the sign of its exponent.
    fn word(&mut self) -> &'t str {
        let rest = self.rest.trim_start();
        let is_number = rest.starts_with(|it: char| it.is_ascii_digit());
        let ends = |&(at, it): &(usize, char)| {
            let is_sign = is_number && "+-".contains(it) && rest[..at].ends_with(['e', 'E']);
            !(it.is_alphanumeric() || "_.$".contains(it) || is_sign)
        };
        let (word, rest) =
            rest.split_at(rest.char_indices().find(ends).map_or(rest.len(), |it| it.0));
        self.rest = rest;
        word
    }

    fn call(&mut self, name: &str) -> Result<Expression> {
        let mut arguments = vec![self.sum()?];
        while self.takes(",") {
            arguments.push(self.sum()?);
        }
        if !self.takes(")") {
            return Err(self.expected("a comma or )"));
        }
        let unary = Unary::NAMED.iter().find(|it| it.0 == name).map(|it| it.1);
        if arguments.len() > 1 || unary.is_none() && name != "shuffle" {
            return Ok(Expression::Call(name.to_owned(), arguments));
        }
        let argument = Box::new(arguments.remove(0));
        match unary {
            Some(unary) => Ok(Expression::Unary(unary, argument)),
            None if argument.calls().is_empty() => Ok(Expression::Shuffle(argument)),
            None => {
                Err(BadFormula("only inputs can be shuffled; compare results with sort".into()))
            }
        }
    }
}
