//! Reads a sentence, and looks in a run for what it says.

use std::mem::discriminant;

use runsayer_trace::{Exit, Outcome, SiteKind, Value};

use super::runs::{GeneratedRun, GeneratedStep, RunHistory, SITES, site};
use super::values::{amount, is, is_token, parse, relates, same, tokens};

/// Each way to deny, and the words that are left without it.
const NEGATIONS: [(&str, &str); 6] = [
    ("it was never seen that ", ""),
    ("was never seen to be ", "was "),
    ("was never seen to have ", "was seen to have "),
    (" never ", " "),
    ("did not crash", "crashed"),
    ("did not time out", "timed out"),
];

pub struct SentenceChecker<'h> {
    history: &'h RunHistory,
    /// The one that is shown beside the sentence.
    site: Option<usize>,
}

/// A step, by its position.
type StepIndex = usize;

impl<'h> SentenceChecker<'h> {
    /// None where "never seen" is said of a partial run, since that claims nothing of what
    /// happened.
    pub fn verify(sentence: &str, site: Option<usize>, example: &'h GeneratedRun) -> Option<bool> {
        let [happened, seen] =
            [&example.happened, &example.seen].map(|history| Self { history, site });
        if let Some((negation, rest)) =
            NEGATIONS.iter().find(|(negation, _)| sentence.contains(negation))
        {
            let is_known = !(example.is_partial && negation.contains("seen"));
            return is_known.then(|| !happened.holds(&sentence.replacen(negation, rest, 1)));
        }
        let claim = sentence.trim_end_matches(", as far as seen");
        Some(happened.holds(claim) || sentence.contains(" seen") && seen.holds(claim))
    }

    fn step(&self, at: StepIndex) -> &'h GeneratedStep {
        &self.history.steps[at]
    }

    fn steps(&self, test: impl Fn(&GeneratedStep) -> bool) -> Vec<StepIndex> {
        (0..self.history.steps.len()).filter(|&at| test(self.step(at))).collect()
    }

    fn went(&self, text: &str, outcome: Outcome) -> Vec<StepIndex> {
        let site = site(text);
        self.steps(|step| step.site == site && step.outcome == outcome)
    }

    /// The latest step before `at` that belongs to `call` and passes the test.
    fn latest(
        &self,
        at: StepIndex,
        call: usize,
        test: impl Fn(usize) -> bool,
    ) -> Option<StepIndex> {
        (0..at).rfind(|&at| self.step(at).call == call && test(self.step(at).site))
    }

    fn assigned(&self, name: &str, at: StepIndex) -> Option<&'h Value> {
        let assignment = self.latest(at, self.step(at).call, |other| other == site(name))?;
        self.step(assignment).value.as_ref()
    }

    /// The steps that gave the subject a value: one list for each thing that it may mean.
    fn meanings(&self, subject: &str) -> Vec<Vec<StepIndex>> {
        let at = |site: usize| self.steps(|step| step.site == site);
        match subject {
            "the result of `f`" => vec![self.steps(|step| SITES[step.site].0 == SiteKind::Return)],
            "the result of `f` at this return" => vec![at(self.site.unwrap())],
            "the result of `f` at one of its returns" => vec![at(site("u")), at(site("v"))],
            "the argument `a` of `f`" => vec![at(site("a"))],
            _ => vec![at(site(subject.trim_matches('`')))],
        }
    }

    /// The same, all together.
    fn steps_of(&self, subject: &str) -> impl Iterator<Item = StepIndex> {
        self.meanings(subject).concat().into_iter()
    }

    fn value(&self, at: StepIndex) -> &'h Value {
        self.step(at).value.as_ref().unwrap()
    }

    fn values(&self, subject: &str) -> Vec<Value> {
        if let Some([whole]) = parse("the length of {}", subject) {
            let lengths = self.values(whole).into_iter().filter_map(|value| value.length());
            lengths.map(|length| Value::Int(length as i64)).collect()
        } else if let Some([whole]) = parse("an element of {}", subject) {
            let elements = |value| match value {
                Value::Sequence { items, last, .. } => {
                    items.into_iter().chain(last.map(|last| *last)).collect()
                }
                _ => Vec::new(),
            };
            self.values(whole).into_iter().flat_map(elements).collect()
        } else if let Some([name]) = parse("`{}.text`", subject) {
            // JSON has its own parts.
            let document = self.document(name);
            let is_json = serde_json::from_str::<serde_json::Value>(document).is_ok();
            Vec::from_iter((!is_json).then(|| Value::text(document)))
        } else {
            self.steps_of(subject).map(|at| self.value(at).clone()).collect()
        }
    }

    fn document(&self, name: &str) -> &'h str {
        &self.history.documents[usize::from(name == "output")].0
    }

    fn count(&self, words: &str, document: &str) -> usize {
        tokens(self.document(document)).into_iter().filter(|token| is_token(token, words)).count()
    }

    /// The steps at which a simple clause was true.
    fn when(&self, clause: &str) -> Vec<StepIndex> {
        let [subject, words] =
            parse("{} was {}", clause).unwrap_or_else(|| panic!("cannot read {clause:?}"));
        match (subject.trim_matches('`'), words) {
            ("f", "called") => self.went("f", Outcome::CALLED),
            ("use(x)", "reached") => self.went("mark", Outcome::RAN),
            (decision @ ("p" | "q" | "l < r"), "true" | "false") => {
                self.went(decision, if words == "true" { Outcome::TRUE } else { Outcome::FALSE })
            }
            _ => self.steps_of(subject).filter(|&at| is(self.value(at), words)).collect(),
        }
    }

    fn holds(&self, claim: &str) -> bool {
        (self.measured(claim))
            .or_else(|| self.of_the_documents(claim))
            .or_else(|| self.of_the_course(claim))
            .or_else(|| self.of_two_values(claim))
            .unwrap_or_else(|| match parse("{} was {}", claim) {
                Some([subject, words])
                    if !["`f`", "`p`", "`q`", "`l < r`", "`use(x)`"].contains(&subject) =>
                {
                    self.values(subject).iter().any(|value| is(value, words))
                }
                _ => !self.when(claim).is_empty(),
            })
    }

    fn measured(&self, claim: &str) -> Option<bool> {
        let (name, bound) = claim.rsplit_once(" was ")?;
        let (name, may_lack) =
            name.strip_suffix(", if there was one,").map_or((name, false), |name| (name, true));
        let numbers = self.numbers(name)?;
        type Test = fn(&f64, &f64) -> bool;
        let tests: [(&str, Test); 7] = [
            ("above {}", f64::gt),
            ("below {}", f64::lt),
            ("at most {}", f64::le),
            ("at least {}", f64::ge),
            ("{} or more", f64::ge),
            ("{} or less", f64::le),
            ("{}", f64::eq),
        ];
        let ([bound], test) =
            tests.iter().find_map(|(template, test)| Some((parse(template, bound)?, test)))?;
        let bound = bound.parse().unwrap_or_else(|_| panic!("cannot read {claim:?}"));
        Some(numbers.iter().any(|number| test(number, &bound)) || may_lack && numbers.is_empty())
    }

    /// Each number that the name may mean. None if it names no measure.
    fn numbers(&self, name: &str) -> Option<Vec<f64>> {
        let size = |side: usize| self.history.documents[side].1 as f64;
        let lines = |name| self.document(name).lines().count() as f64;
        let is_number = |number: &f64| !number.is_nan();
        let number = if let Some([end, subject]) = parse("the {} value seen for {}", name) {
            let values = self.values(subject);
            let further = if end == "lowest" { f64::min } else { f64::max };
            let extreme = |number: fn(&Value) -> Option<f64>| {
                values.iter().filter_map(number).filter(is_number).reduce(further)
            };
            extreme(Value::number).or(extreme(amount))
        } else if let Some([end @ ("first" | "last"), rest]) = parse("the {} {}", name) {
            let (what, subject) = rest.split_once(" of ")?;
            let number = |&at: &StepIndex| match what {
                "length" => self.value(at).length().map(|length| length as f64),
                _ => self.value(at).number().filter(is_number),
            };
            let of = |steps: Vec<StepIndex>| {
                let mut numbers = steps.iter().filter_map(number);
                if end == "first" { numbers.next() } else { numbers.next_back() }
            };
            return Some(self.meanings(subject).into_iter().filter_map(of).collect());
        } else if let Some([clause]) = parse("the number of times that {}", name) {
            Some(self.when(clause).len() as f64)
        } else if let Some([clause]) = parse("the most times seen in one call that {}", name) {
            let steps = self.when(clause);
            let in_call = |call| steps.iter().filter(|&&at| self.step(at).call == call).count();
            Some((0..self.history.callers.len()).map(in_call).max().unwrap_or(0) as f64)
        } else if let Some([token, document]) =
            parse("the number of {} tokens seen in the {}", name)
        {
            Some(self.count(token, document) as f64)
        } else {
            let callers = &self.history.callers;
            let depth = |call| std::iter::successors(Some(call), |&call| callers[call]).count();
            match name {
                "the number of calls of `f`" => Some(callers.len() as f64),
                "the most calls of `f` seen to be open at once" => {
                    Some((0..callers.len()).map(depth).max().unwrap_or(0) as f64)
                }
                "the input's size in bytes" => Some(size(0)),
                "the output's size in bytes" => Some(size(1)),
                "the output's bytes less the input's" => (size(0) > 0.0).then(|| size(1) - size(0)),
                "the output's lines seen less the input's" => {
                    (size(0) > 0.0).then(|| lines("output") - lines("input"))
                }
                "where `f` gave NaN or infinity, the least size seen for `a`" => {
                    let is_broken =
                        |value: &Value| value.number().is_some_and(|number| !number.is_finite());
                    let broken =
                        self.steps_of("the result of `f`").filter(|&at| is_broken(self.value(at)));
                    let sizes =
                        broken.filter_map(|at| self.assigned("a", at)?.number()).map(f64::abs);
                    sizes.filter(|size| size.is_finite()).reduce(f64::min)
                }
                _ => return None,
            }
        };
        Some(Vec::from_iter(number))
    }

    fn of_the_documents(&self, claim: &str) -> Option<bool> {
        let [input, output] = ["input", "output"].map(|name| self.document(name));
        if claim == "the output was the same as the input" {
            return Some(!input.is_empty() && input == output);
        }
        if let Some([name, listed]) = parse("the {} was seen to have the tokens {} in a row", claim)
            .or(parse("the {} was seen to have the token {}", claim))
        {
            let inner = tokens(self.document(name)).into_iter().filter(|token| *token != " ");
            let all: Vec<_> = ["<start>"].into_iter().chain(inner).chain(["<end>"]).collect();
            let wanted: Vec<_> = listed.split(' ').collect();
            let is_wanted =
                |row: &[&str]| row.iter().zip(&wanted).all(|(token, words)| is_token(token, words));
            return Some(all.windows(wanted.len()).any(is_wanted));
        }
        let [subject, fate] = parse("{} was in the {}", claim)?;
        let fits = |token: &&str| {
            let [went_in, came_out] = [input, output]
                .map(|text| tokens(text).iter().filter(|other| *other == token).count());
            match fate {
                "output but not in the input" => went_in == 0,
                "input but not in the output" => came_out == 0,
                "output, but less often than in the input" => 0 < came_out && came_out < went_in,
                "output more often than in the input" => came_out > went_in,
                "output more often than in the input, which had it" => {
                    0 < went_in && went_in < came_out
                }
                "output as often as in the input" => came_out == went_in,
                _ => panic!("cannot read {claim:?}"),
            }
        };
        let mut named = [tokens(input), tokens(output)].concat();
        named.retain(|token| is_token(token, subject.trim_start_matches("the token ")));
        Some(!input.is_empty() && named.iter().any(fits))
    }

    fn of_the_course(&self, claim: &str) -> Option<bool> {
        let call = |at: StepIndex| self.step(at).call;
        let caller = |at: StepIndex| self.history.callers[call(at)];
        let is_branch = |site: usize| SITES[site].0 == SiteKind::Branch;
        // Whether `then` was true at the step that `find` gives for some step at which `now` was.
        type Find<'f> = &'f dyn Fn(StepIndex, StepIndex) -> Option<StepIndex>;
        let follows = |clauses: [&str; 2], find: Find| {
            let [now, then] = clauses.map(|clause| self.when(clause));
            now.iter().any(|&at| then.iter().any(|&other| find(at, other) == Some(other)))
        };
        let at_the_site_of = |at: StepIndex, other: StepIndex| {
            self.latest(at, call(at), |site| site == self.step(other).site)
        };
        Some(if let Some(clauses) = parse("{} right after {}", claim) {
            let is_decision = |site| is_branch(site) || SITES[site].0 == SiteKind::Condition;
            follows(clauses, &|at, _| self.latest(at, call(at), is_decision))
        } else if let Some(clauses) = parse("{} the time after {}", claim)
            .or(parse("{} when, at its latest time in that call, {}", claim))
        {
            follows(clauses, &at_the_site_of)
        } else if let Some(clauses) = parse("{} in a call in which {}", claim) {
            follows(clauses, &|at, other| (call(at) == call(other)).then_some(other))
        } else if let Some(clauses) =
            parse("{} when, in the caller, {} with no decision since", claim)
        {
            follows(clauses, &|at, _| {
                self.latest(at, caller(at)?, |site| is_branch(site) || site == 0)
            })
        } else if let Some(clauses) = parse("{} when, in the caller, {}", claim) {
            follows(clauses, &|at, other| {
                (caller(at) == Some(call(other)) && other < at).then_some(other)
            })
        } else if let Some([clause, end, within]) = parse("{} the {} time in {}", claim) {
            self.when(clause).into_iter().any(|at| {
                let mut times = self.steps(|step| step.site == self.step(at).site);
                times.retain(|&time| within == "the run" || call(time) == call(at));
                (if end == "first" { times.first() } else { times.last() }) == Some(&at)
            })
        } else if let Some([clause, _, side]) =
            parse("{} for {} argument that {} call of `f` had as `a`", claim)
        {
            let is_key =
                |at: StepIndex| matches!(self.value(at), Value::Int(_) | Value::Text { .. });
            let arguments: Vec<_> =
                self.went("a", Outcome::RAN).into_iter().filter(|&at| is_key(at)).collect();
            let end = |at: StepIndex| self.steps(|step| step.call == call(at)).pop().unwrap();
            let is_beside = |own: StepIndex, other: StepIndex| {
                if side == "an earlier" { end(other) < own } else { end(own) < other }
            };
            let has_twin = |own: StepIndex| {
                let mut others = arguments.iter().filter(|&&other| is_beside(own, other));
                others.any(|&other| self.value(own) == self.value(other))
            };
            let holds = |at| arguments.iter().any(|&own| call(own) == call(at) && has_twin(own));
            self.when(clause).into_iter().any(holds)
        } else if let Some([clause]) = parse("the loop `for i in s` {}", claim) {
            let [started, once, twice] =
                [0, 1, 2].map(|turn| self.went("for i in s", Outcome(turn)).len());
            match clause {
                "ended without a turn" => started > once,
                "ended after one turn" => once > twice,
                "took more than one turn" => twice > 0,
                _ => return None,
            }
        } else {
            match claim {
                "the run crashed" => matches!(self.history.exit, Exit::Code(1..) | Exit::Signal(_)),
                "the run timed out" => self.history.exit == Exit::TimedOut,
                "`f` raised an exception" => !self.went("error", Outcome::RAN).is_empty(),
                "`m * n` overflowed" => !self.went("m * n", Outcome::RAN).is_empty(),
                "the `x` of line 2 was used on line 15" => self
                    .went("mark", Outcome::RAN)
                    .into_iter()
                    .any(|at| self.assigned("x", at).is_some()),
                _ => return None,
            }
        })
    }

    fn of_two_values(&self, claim: &str) -> Option<bool> {
        let in_turn = |subject, test: &dyn Fn(&Value, &Value) -> bool| {
            let has_pair = |steps: &Vec<StepIndex>| {
                steps.windows(2).any(|pair| test(self.value(pair[0]), self.value(pair[1])))
            };
            self.meanings(subject).iter().any(has_pair)
        };
        let holds = if let Some([clause, name, words]) =
            parse("{} while `{}` was last set to {}", claim)
        {
            let is_beside =
                |&at: &StepIndex| self.assigned(name, at).is_some_and(|value| is(value, words));
            self.when(clause).iter().any(is_beside)
        } else if let Some([subject, before, now]) = parse("{} was {}, and the next time {}", claim)
        {
            in_turn(subject, &|a, b| is(a, before) && is(b, now))
        } else if let Some([rest]) = parse("{} from one time to the next", claim) {
            let (subject, clause) = rest
                .strip_suffix(" changed its type")
                .map(|subject| (subject, ""))
                .or(rest.rsplit_once(' '))?;
            in_turn(subject, &|a, b| match clause {
                "" => discriminant(a) != discriminant(b),
                _ if discriminant(a) != discriminant(b) => false,
                "rose" => relates(b, "greater than _", a),
                "fell" => relates(b, "less than _", a),
                "grew" => relates(b, "longer than _", a),
                _ => relates(b, "shorter than _", a),
            })
        } else if let Some([subject, how]) = parse("{} was the same twice {}", claim) {
            let is_repeat = |steps: &[StepIndex], first: usize, second: usize| {
                let (a, b) = (self.step(steps[first]), self.step(steps[second]));
                let value = self.value(steps[first]);
                same(value, self.value(steps[second]))
                    && !(how.ends_with("aside") && matches!(value, Value::Null | Value::Bool(_)))
                    && (!how.starts_with("in one call") || a.call == b.call)
                    && (!how.starts_with("in a row") || first + 1 == second)
                    && (!how.contains("another in between")
                        || !same(value, self.value(steps[second - 1])))
            };
            let has_repeat = |steps: &Vec<StepIndex>| {
                (0..steps.len())
                    .any(|second| (0..second).any(|first| is_repeat(steps, first, second)))
            };
            self.meanings(subject).iter().any(has_repeat)
        } else if let Some([words]) = parse("in `l < r`, the left side was {}", claim) {
            self.went("r", Outcome::RAN).into_iter().any(|at| {
                let sides = [self.value(at - 1), self.value(at)];
                let [Some(left), Some(right)] = sides.map(amount) else { return false };
                let are_integers = sides.iter().all(|side| matches!(side, Value::Int(_)));
                let is_close = match are_integers {
                    true => (left - right).abs() == 1.0,
                    false => (left / right - 1.0).abs() < 1e-3,
                };
                let side = if left < right { "just below" } else { "just above" };
                words.contains("equal to the right") && left == right
                    || is_close && words.contains(side) && left != right
            })
        } else {
            let [subject, before, name, after] = parse("{} was {}`{}`{}", claim)?;
            let words = format!("{before}_{}", after.trim_start_matches(" as last set"));
            let relates = |at, other| relates(self.value(at), &words, other);
            let stands = |at| self.assigned(name, at).is_some_and(|other| relates(at, other));
            self.steps_of(subject).any(stands)
        };
        Some(holds)
    }
}
