//! Runs laid out by hand, for tests.

use std::sync::Arc;

use runsayer_trace::*;

use crate::{CodeIndex, FactDescription, FactFamily, FactId, Literal, RunFacts, describe};

/// The events of one function `f`. A site is made when its kind, line and text first occur.
#[derive(Default)]
pub struct TraceBuilder {
    pub sites: Vec<Site>,
    pub trace: Trace,
    pub frame: u32,
    pub exit: Option<Exit>,
}

pub fn named(name: &str) -> &'static FactFamily {
    FactFamily::all().iter().find(|family| family.name == name).unwrap()
}

const UNIT: UnitId = UnitId(Digest(1));

/// Counts an observation in its site's summary, which is added if it is the first.
pub fn summarise(trace: &mut Trace, site: usize, how: Outcome, value: Option<&Value>) -> SummaryId {
    let (site, summaries) = (SiteRef { unit: UNIT, index: site as u32 }, &mut trace.summaries);
    let position = summaries.iter().position(|summary| summary.site == site).unwrap_or_else(|| {
        summaries.push(Summary::new(site));
        summaries.len() - 1
    });
    summaries[position].add(how, value);
    SummaryId(position as u32)
}

/// Of the facts that hold, and of the measures.
pub fn ids(facts: &RunFacts) -> Vec<FactId> {
    facts.holding().chain(facts.measures().map(|(id, _)| id)).collect()
}

impl TraceBuilder {
    fn site(&mut self, kind: SiteKind, line: u32, text: &str) -> usize {
        let is_same =
            |site: &Site| (site.kind, site.line, site.text.as_str()) == (kind, line, text);
        self.sites.iter().position(is_same).unwrap_or_else(|| {
            let site = Site::new(kind, 0, line, text.to_owned(), Digest::of(text.as_bytes()));
            self.sites.push(Site { ordinal: line, ..site });
            self.sites.len() - 1
        })
    }

    pub fn event(
        &mut self,
        kind: SiteKind,
        line: u32,
        text: &str,
        how: Outcome,
        value: Option<Value>,
    ) {
        let site = self.site(kind, line, text);
        let trace = &mut self.trace;
        let id = summarise(trace, site, how, value.as_ref());
        let value = value.map(|value| {
            trace.values.push(value);
            ValueId(trace.values.len() as u32 - 1)
        });
        let frames = trace.frames.len().max(self.frame as usize + 1);
        trace.frames.resize(frames, Frame { thread: 0, caller: None, parent: None });
        let frame = Some(FrameId(self.frame));
        trace.events.push(Event { site: id, outcome: how, frame, value });
    }

    pub fn value(&mut self, kind: SiteKind, line: u32, text: &str, value: Value) {
        self.event(kind, line, text, Outcome::RAN, Some(value));
    }

    pub fn statement(&mut self, line: u32, uses: &[&str]) {
        let statement = self.site(SiteKind::Statement, line, "");
        self.sites[statement].uses = uses.iter().map(|name| name.to_string()).collect();
        let mark = self.site(SiteKind::Mark, line, "");
        self.sites[mark].leads_to = vec![(Outcome::RAN, statement as u32)];
        self.event(SiteKind::Mark, line, "", Outcome::RAN, None);
    }

    pub fn finish(&self) -> (Run, CodeIndex) {
        let function =
            Function { name: "f".into(), line: 1, fingerprint: Digest(2), names: vec![] };
        let mut units = Units::default();
        units.insert(Arc::new(Unit {
            id: UNIT,
            path: "m.py".to_owned(),
            qualifier: "m.".to_owned(),
            source: String::new(),
            functions: vec![function],
            constants: Vec::new(),
            sites: self.sites.clone(),
        }));
        let exit = self.exit.unwrap_or(Exit::Code(0));
        let run = Run {
            name: "main".to_owned(),
            input: Vec::new(),
            behaviour: Behaviour { stdout: Output::default(), file: None, result: None, exit },
            stderr: Output::default(),
            complete: true,
            trace: self.trace.clone(),
            provenance: Default::default(),
            aliases: Vec::new(),
            is_split: false,
        };
        (run, CodeIndex::new(&units))
    }

    pub fn described(&self, family: &str) -> Vec<FactDescription> {
        let (run, code) = self.finish();

        describe(&run, &code, &ids(&RunFacts::of(&run, &code, &[named(family)])))
    }

    pub fn said(&self, family: &str) -> Vec<String> {
        let said = |description: &FactDescription| {
            Literal::of(description.key.id(), true).sentence(description)
        };
        self.described(family).iter().map(said).collect()
    }
}
