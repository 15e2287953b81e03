//! Checks a trace against the claims written beside its source, in any language.
//!
//! Claims follow `#?` or `//?`, with `;` between them. They are about the line that they are on,
//! or on a line of their own about the code above. Each is `WHAT: EXPECTED`:
//!
//! | Claim | About |
//! |---|---|
//! | `hits: 3` | how often the line's first statement started |
//! | `uses: a, b.c` | the variables that it reads |
//! | `branch: 2 true, 1 false` | a branch; `condition` is alike, and may add `, 1 undecided` |
//! | `loop: 1 never, 0 once, 2 more` | how often a loop turned each time that it started |
//! | `function: (1) = 2, (0) raised E{}` | each call, as it returns |
//! | `callers: main, none` | who made those calls |
//! | `overflow: 1` | how often arithmetic wrapped round |
//! | `threads: 2` | on how many threads |
//! | `local: 1, 2` | the values at a site of that kind, or `none` |
//!
//! Where a line has several sites of a kind, the site's text picks one: `condition x > 0: ...`.

use std::collections::BTreeSet;

use runsayer_trace::{Call, Outcome, SiteKind, SiteRef, Summary, Trace, Units};

use super::recording::call_text;
use super::value_text::text_of;

/// Describes each claim in the file that does not hold.
pub fn broken_claims(path: &str, trace: &Trace, units: &Units) -> Vec<String> {
    let unit = units.iter().find(|unit| unit.path == path).expect("the file was traced");
    let (mut broken, mut claims, mut number) = (Vec::new(), 0, 0);
    for (text, at) in unit.source.lines().zip(1..) {
        let split = text.split_once("#? ").or_else(|| text.split_once("//? "));
        let (code, comment) = split.unwrap_or((text, ""));
        number = if code.trim().is_empty() { number } else { at };
        for claim in comment.split_terminator("; ") {
            let (what, expected) = claim.split_once(": ").expect("a claim has a colon");
            let found =
                Line { path, number, trace, units }.describe(what).unwrap_or_else(|reason| reason);
            if found != expected {
                broken
                    .push(format!("{path}:{at}: {what}\n  claimed {expected}\n  found   {found}"));
            }
            claims += 1;
        }
    }
    assert!(claims > 0, "{path} claims nothing");
    broken
}

struct Line<'a> {
    path: &'a str,
    number: u32,
    trace: &'a Trace,
    units: &'a Units,
}

impl Line<'_> {
    fn describe(&self, what: &str) -> Result<String, String> {
        let (word, text) = what.split_once(' ').unwrap_or((what, ""));
        Ok(match word {
            "hits" => {
                let counts = self.trace.statements(self.units);
                counts.get(&self.site("statement", text)?).unwrap_or(&0).to_string()
            }
            "uses" => self.units.site(self.site("statement", text)?).uses.join(", "),
            "branch" | "condition" => truths(&self.summary(self.site(word, text)?)),
            "overflow" => self.summary(self.site(word, text)?).total().to_string(),
            "loop" => turns(&self.summary(self.site(word, text)?)),
            "function" => list(self.calls(text)?.iter().map(call_text)),
            "callers" => list(self.calls(text)?.iter().map(|call| {
                call.caller.map_or("none".into(), |caller| self.units.function(caller).name.clone())
            })),
            "threads" => {
                let thread = |call: &Call| self.trace.frame(call.frame).thread;
                self.calls(text)?.iter().map(thread).collect::<BTreeSet<_>>().len().to_string()
            }
            kind => self.values(self.site(kind, text)?),
        })
    }

    fn site(&self, kind: &str, text: &str) -> Result<SiteRef, String> {
        let in_file = self.units.iter().filter(|unit| unit.path == self.path);
        let sites = in_file.flat_map(|unit| {
            (0..).zip(&unit.sites).map(|(index, site)| (SiteRef { unit: unit.id, index }, site))
        });
        let on_line: Vec<_> = sites.filter(|(_, site)| site.line == self.number).collect();
        let mut matching = (on_line.iter())
            .filter(|(_, site)| site.kind.name() == kind && (text.is_empty() || site.text == text));
        match (matching.next(), matching.next()) {
            (Some(&(at, site)), other) if other.is_none() || site.kind == SiteKind::Statement => {
                Ok(at)
            }
            _ => {
                let all =
                    on_line.iter().map(|(_, site)| format!("{} `{}`", site.kind.name(), site.text));
                Err(format!("not exactly one such site among {}", list(all)))
            }
        }
    }

    fn summary(&self, site: SiteRef) -> Summary {
        let found = self.trace.summaries.iter().find(|summary| summary.site == site);
        found.cloned().unwrap_or(Summary::new(site))
    }

    fn calls(&self, text: &str) -> Result<Vec<Call<'_>>, String> {
        let function = self.units.function_of(self.site("function", text)?);
        Ok(self
            .trace
            .calls(self.units)
            .into_iter()
            .filter(|call| call.callee == function)
            .collect())
    }

    fn values(&self, site: SiteRef) -> String {
        let events = self.trace.events.iter();
        let events = events.filter(|event| self.trace.summary(event.site).site == site);
        list(events.filter_map(|event| Some(text_of(self.trace.value(event.value?)))))
    }
}

fn truths(summary: &Summary) -> String {
    let [yes, no] = [Outcome::TRUE, Outcome::FALSE].map(|outcome| summary.count(outcome));
    match summary.count(Outcome::UNDECIDED) {
        0 => format!("{yes} true, {no} false"),
        undecided => format!("{yes} true, {no} false, {undecided} undecided"),
    }
}

fn turns(summary: &Summary) -> String {
    let [started, first, second] = [Outcome::STARTED, Outcome::FIRST_TURN, Outcome::SECOND_TURN]
        .map(|outcome| summary.count(outcome));
    format!("{} never, {} once, {second} more", started - first, first - second)
}

fn list(items: impl Iterator<Item = String>) -> String {
    items.reduce(|list, item| format!("{list}, {item}")).unwrap_or("none".into())
}
