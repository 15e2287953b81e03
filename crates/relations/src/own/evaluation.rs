//! Works out a formula on one set of inputs.

use super::formula::{Expression, Formula};
use crate::claim::Term;
use crate::value::listed;
use crate::{Call, Caller, Function, Halt, Outcome, Value, Way};

pub(super) struct Evaluation<'a> {
    pub functions: &'a [Function],
    pub subject: &'a str,
    pub inputs: &'a [Value],
    pub caller: &'a mut dyn Caller,
    pub calls: Vec<Call>,
    pub random: fastrand::Rng,
}

/// None if a call failed, or a result did not fit an operation.
type Worked<T> = Result<Option<T>, Halt>;

impl Evaluation<'_> {
    pub fn sides(&mut self, formula: &Formula) -> Worked<[(Term, Value); 2]> {
        let Some(sides) = self.each(&formula.sides)? else { return Ok(None) };
        Ok(sides.try_into().ok())
    }

    fn each(&mut self, expressions: &[Expression]) -> Worked<Vec<(Term, Value)>> {
        expressions
            .iter()
            .map(|it| self.work_out(it).transpose())
            .collect::<Option<_>>()
            .transpose()
    }

    fn work_out(&mut self, expression: &Expression) -> Worked<(Term, Value)> {
        let operands = match expression {
            Expression::Literal(_) | Expression::Input(_) => &[][..],
            Expression::Call(_, arguments) => arguments,
            Expression::Shuffle(inner) | Expression::Unary(_, inner) => {
                std::slice::from_ref(&**inner)
            }
            Expression::Binary(_, operands) => &operands[..],
        };
        let Some(operands) = self.each(operands)? else { return Ok(None) };
        let (terms, values): (Vec<_>, Vec<_>) = operands.into_iter().unzip();
        let (term, value) = match expression {
            Expression::Call(name, _) => return self.call(name, terms, values),
            Expression::Literal(value) => (None, Some(value.clone())),
            Expression::Input(input) => (None, Some(self.inputs[*input].clone())),
            Expression::Shuffle(_) => {
                let mut items = values[0].items().to_vec();
                self.random.shuffle(&mut items);
                (None, (values[0].rank() > 0).then_some(Value::List(items)))
            }
            Expression::Unary(unary, _) => {
                (Some(Term::Unary(*unary, Box::new(terms[0].clone()))), unary.apply(&values[0]))
            }
            Expression::Binary(binary, _) => {
                let term = Term::Binary(*binary, Box::new([terms[0].clone(), terms[1].clone()]));
                (Some(term), binary.apply(&values[0], &values[1]))
            }
        };
        // What is done to inputs alone is done here, and a test gets the outcome.
        let has_call = terms.iter().any(|it| !matches!(it, Term::Literal(_)));
        if value.is_none() && !has_call {
            return Err(Halt(format!("an operation does not fit {}", listed(&values))));
        }
        Ok(value
            .map(|it| (term.filter(|_| has_call).unwrap_or_else(|| Term::Literal(it.clone())), it)))
    }

    fn call(
        &mut self,
        name: &str,
        terms: Vec<Term>,
        arguments: Vec<Value>,
    ) -> Worked<(Term, Value)> {
        let name = if name == "f" { self.subject } else { name };
        let way = self.nearest_way(name, &arguments);
        let way =
            way.ok_or_else(|| Halt(format!("{name} cannot take ({})", listed(&arguments))))?;
        let outcome = self.caller.call(&way, &arguments)?;
        self.calls.push(Call { way: way.clone(), arguments, outcome: outcome.clone() });
        match outcome {
            Outcome::Returned(value) => Ok(Some((Term::Call(way, terms), value))),
            Outcome::Raised(_) => Ok(None),
            Outcome::Unreadable(cause) => {
                Err(Halt(format!("{name} gives no plain value: {cause}")))
            }
        }
    }

    /// The overload and the forms that need the least converting.
    fn nearest_way(&self, name: &str, arguments: &[Value]) -> Option<Way> {
        let fits = |it: &Function| {
            it.is_named(name) && it.obstacle.is_none() && it.parameters.len() == arguments.len()
        };
        let ways =
            self.functions.iter().enumerate().filter(|it| fits(it.1)).filter_map(|(at, it)| {
                let nearest = it.parameters.iter().zip(arguments).map(|(parameter, argument)| {
                    let forms = parameter.forms.iter().enumerate();
                    forms
                        .filter_map(|(at, form)| Some((u32::from(form.distance(argument)?), at)))
                        .min()
                });
                let (distances, forms): (Vec<u32>, _) = nearest.collect::<Option<_>>()?;
                Some((distances.iter().sum::<u32>(), Way { function: at, forms }))
            });
        ways.min().map(|it| it.1)
    }
}
