//! Random runs of one recursive function, as they happened and as they were recorded.

use runsayer_trace::{
    Digest, Event, Exit, Frame, FrameId, Outcome, Output, Run, Site, SiteKind, SummaryId, TimeKind,
    Trace, Value, ValueId,
};

use crate::fixture::{TraceBuilder, summarise};
use crate::{CodeIndex, FactFamily, RunFacts, SeededRng};

/// A site's line is its position here.
pub const SITES: [(SiteKind, &str); 16] = [
    (SiteKind::Function, "f"),
    (SiteKind::Argument, "a"),
    (SiteKind::Local, "x"),
    (SiteKind::Local, "y"),
    (SiteKind::Branch, "p"),
    (SiteKind::Branch, "q"),
    (SiteKind::Condition, "l < r"),
    (SiteKind::Left, "l"),
    (SiteKind::Right, "r"),
    (SiteKind::Loop, "for i in s"),
    (SiteKind::Return, "u"),
    (SiteKind::Return, "v"),
    (SiteKind::Raise, "error"),
    (SiteKind::Overflow, "m * n"),
    (SiteKind::Mark, "mark"),
    (SiteKind::Statement, "use(x)"),
];
const REALS: [f64; 9] =
    [-2.5, 0.0, 0.25, 1.2599, 3.0, 40.0, 2.9999999999999, f64::NAN, f64::INFINITY];
const TEXTS: [&str; 10] =
    ["", "a", "ab", "b", "abab", "Ab@10", "AB", " 07\n", "é\t", "a rather long text"];
/// The sites that a call may go through; the commoner ones are here twice.
const STEPS: [&str; 11] =
    ["x", "x", "y", "p", "p", "q", "l < r", "for i in s", "mark", "m * n", "f"];
const TEXT_READ: usize = 40;
const ITEMS_READ: usize = 3;
const DOCUMENT_READ: usize = 1 << 15;

#[derive(Clone)]
pub struct GeneratedStep {
    pub site: usize,
    pub outcome: Outcome,
    pub call: usize,
    pub value: Option<Value>,
}

#[derive(Clone)]
pub struct RunHistory {
    pub steps: Vec<GeneratedStep>,
    /// By call.
    pub callers: Vec<Option<usize>>,
    /// The input and the output, and their sizes.
    pub documents: [(String, usize); 2],
    pub exit: Exit,
}

pub struct GeneratedRun {
    pub happened: RunHistory,
    pub seen: RunHistory,
    /// Whether anything that happened was not seen.
    pub is_partial: bool,
    pub run: Run,
    pub code: CodeIndex,
}

pub fn site(text: &str) -> usize {
    SITES.iter().position(|site| site.1 == text).unwrap_or_else(|| panic!("no site is {text}"))
}

struct RunGenerator {
    random: SeededRng,
    is_partial: bool,
    steps: Vec<GeneratedStep>,
    callers: Vec<Option<usize>>,
}

impl RunGenerator {
    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.random.below(choices.len())].clone()
    }

    fn value(&mut self) -> Value {
        let text = Value::text;
        match self.random.below(16) {
            0..=4 => Value::Int(self.pick(&[-40, -3, -1, 0, 1, 2, 3, 4, 5, 40, 64, 1627, 1700])),
            5..=7 => Value::Float(self.pick(&REALS)),
            8..=9 => text(self.pick(&TEXTS)),
            10 if self.is_partial => text(&("A ".repeat(TEXT_READ / 2) + self.pick(&["b!", "c?"]))),
            10..=12 => {
                let length = self.random.below(if self.is_partial { 6 } else { ITEMS_READ + 1 });
                let elements =
                    [Value::Int(1), Value::Int(2), Value::Int(-4), text("a"), text("ab")];
                let items = (0..length).map(|_| self.pick(&elements)).collect();
                Value::Sequence {
                    type_name: "list".into(),
                    length: length as u64,
                    items,
                    last: None,
                }
            }
            _ => self.pick(&[
                Value::Null,
                Value::Bool(true),
                Value::Bool(false),
                Value::BigInt("1180591620717411303424".to_owned()),
                Value::Time { kind: TimeKind::Duration, seconds: -40, nanos: 0 },
                Value::Bytes { start: b"a\xff".to_vec(), length: 2 },
            ]),
        }
    }

    fn call(&mut self, caller: Option<usize>) {
        let call = self.callers.len();
        self.callers.push(caller);
        let went = |this: &mut Self, text, outcome| {
            this.steps.push(GeneratedStep { site: site(text), outcome, call, value: None });
        };
        let held = |this: &mut Self, text| {
            let value = Some(this.value());
            this.steps.push(GeneratedStep { site: site(text), outcome: Outcome::RAN, call, value });
        };
        went(self, "f", Outcome::CALLED);
        held(self, "a");
        for _ in 0..self.random.below(9) {
            let way = self.pick(&[Outcome::FALSE, Outcome::TRUE]);
            match self.pick(&STEPS) {
                name @ ("x" | "y") => held(self, name),
                name @ ("p" | "q") => went(self, name, way),
                "l < r" => {
                    ["l", "r"].into_iter().for_each(|side| held(self, side));
                    went(self, "l < r", way);
                }
                name @ "for i in s" => (0..=self.random.below(3))
                    .for_each(|turn| went(self, name, Outcome(turn as u8))),
                "f" if call < 4 => self.call(Some(call)),
                "f" => {}
                name => went(self, name, Outcome::RAN),
            }
        }
        match self.pick(&["u", "u", "v", "v", "error"]) {
            "error" => went(self, "error", Outcome::RAN),
            name => held(self, name),
        }
        went(self, "f", Outcome::LEFT);
    }

    fn document(&mut self) -> (String, usize) {
        let mut text = String::new();
        for _ in 0..self.random.below(5) {
            text += self.pick(&["east", "eastern", "7", "10", "-", " ", " "]);
        }
        if self.is_partial && self.random.below(8) == 0 {
            text += &format!(" {} east-", "z".repeat(DOCUMENT_READ));
        }
        let size = text.len();
        (text, size)
    }
}

fn as_read(value: &Value) -> Value {
    let mut value = value.clone();
    match &mut value {
        Value::Text { start, .. } => start.truncate(TEXT_READ),
        Value::Sequence { items, last, .. } => {
            *last = items.split_off(items.len().min(ITEMS_READ)).pop().map(Box::new)
        }
        _ => {}
    }
    value
}

impl GeneratedRun {
    pub fn random(seed: u64) -> Self {
        let (random, is_partial) = (SeededRng::new(seed, 0), seed % 2 == 1);
        let mut generator =
            RunGenerator { random, is_partial, steps: Vec::new(), callers: Vec::new() };
        (0..generator.random.below(5)).for_each(|_| generator.call(None));
        let input = generator.document();
        let output =
            if generator.random.below(6) == 0 { input.clone() } else { generator.document() };
        let exit = generator.pick(&[Exit::Code(0), Exit::Code(1), Exit::Signal(9), Exit::TimedOut]);
        let (steps, callers) = (generator.steps.clone(), generator.callers.clone());
        let happened = RunHistory { steps, callers, documents: [input, output], exit };

        let mut seen = RunHistory { steps: Vec::new(), ..happened.clone() };
        seen.documents.iter_mut().for_each(|(text, _)| text.truncate(DOCUMENT_READ));
        let (mut trace, mut is_kept) = (Trace::default(), true);
        for step in &happened.steps {
            let step = GeneratedStep { value: step.value.as_ref().map(as_read), ..step.clone() };
            let summary = summarise(&mut trace, step.site, step.outcome, step.value.as_ref());
            is_kept = match SITES[step.site].0 {
                SiteKind::Right => is_kept,
                SiteKind::Branch | SiteKind::Condition | SiteKind::Local | SiteKind::Left => {
                    !is_partial
                        || trace.summary(summary).total() == 1
                        || generator.random.below(2) == 0
                }
                _ => true,
            };
            if is_kept {
                sample(&mut trace, summary, &step);
                seen.steps.push(step);
            } else {
                let gap = &mut trace.summaries[summary.0 as usize].sampled_from;
                gap.get_or_insert(trace.events.len() as u32);
            }
        }
        let frame = |caller: &Option<usize>| Frame {
            thread: 0,
            caller: None,
            parent: caller.map(|call| FrameId(call as u32)),
        };
        trace.frames = happened.callers.iter().map(frame).collect();
        let (mut run, code) =
            TraceBuilder { sites: sites(), trace, frame: 0, exit: Some(exit) }.finish();
        run.input = happened.documents[0].0.clone().into_bytes();
        run.behaviour.stdout = Output::of(happened.documents[1].0.as_bytes());
        Self { happened, seen, is_partial, run, code }
    }

    pub fn facts(&self) -> RunFacts {
        RunFacts::of(&self.run, &self.code, FactFamily::all())
    }
}

fn sites() -> Vec<Site> {
    let made = |(line, (kind, text)): (u32, (SiteKind, &str))| {
        Site::new(kind, 0, line, text.to_owned(), Digest::of(text.as_bytes()))
    };
    let mut sites: Vec<_> = (0..).zip(SITES).map(made).collect();
    for side in ["l", "r"] {
        sites[site(side)].parent = Some(site("l < r") as u32);
    }
    sites[site("mark")].leads_to = vec![(Outcome::RAN, site("use(x)") as u32)];
    sites[site("use(x)")].uses = vec!["x".to_owned()];
    sites
}

fn sample(trace: &mut Trace, site: SummaryId, step: &GeneratedStep) {
    let value = step.value.as_ref().map(|value| {
        let known = trace.values.iter().position(|other| super::values::same(other, value));
        ValueId(known.unwrap_or_else(|| {
            trace.values.push(value.clone());
            trace.values.len() - 1
        }) as u32)
    });
    let frame = Some(FrameId(step.call as u32));
    trace.events.push(Event { site, outcome: step.outcome, frame, value });
}
