//! Gives each row an ordinary trace, out of what the job's frames held.
//!
//! Only a running job knows its columns. So their sites are added to a copy of each file's unit,
//! which to all that follows is another version of that file.

use std::collections::BTreeMap;
use std::fs::File;
use std::io;
use std::rc::Rc;

use bstr::ByteSlice;
use runsayer_trace::{
    Digest, Event, Flags, Frame, FrameId, Outcome, Site, SiteKind, SiteRef, Summary, SummaryId,
    Trace, Unit, UnitId, Units, Value, ValueId,
};
use runsayer_wire::limits::FULL_SAMPLE;
use rustc_hash::FxHashMap;

use super::columns::{Column, ColumnCells};
use super::frame_log::{FrameLog, Observation};
use super::job::{JobRows, RowGroup};
use super::keys::{RowKey, Spellings};
use crate::events::{CallBatch, TraceBuilder};

/// Where a frame has the rows that become runs.
#[derive(Default)]
struct Selection {
    /// Rising.
    positions: Vec<u32>,
    /// Pairs of a group's number and an index into `positions`, sorted.
    by_group: Vec<(u32, u32)>,
}

impl Selection {
    fn of_group(&self, group: u32) -> &[(u32, u32)] {
        let rest = &self.by_group[self.by_group.partition_point(|row| row.0 < group)..];
        &rest[..rest.partition_point(|row| row.0 == group)]
    }
}

/// An observation, with only the cells of the rows that become runs.
struct Step<'l> {
    observation: &'l Observation,
    rows: Rc<Selection>,
    survivors: Option<Rc<Selection>>,
    only: Option<Rc<ColumnCells>>,
    /// By site.
    cells: Vec<Option<Rc<ColumnCells>>>,
    sites: Vec<SiteRef>,
    /// It leads to the line's statement.
    mark: SiteRef,
}

pub struct RowTraces<'l> {
    /// By the id of the original: a file's unit, with the sites of the steps.
    pub units: BTreeMap<UnitId, Unit>,
    /// By group.
    calls: Vec<Vec<TraceBuilder>>,
    steps: Vec<Step<'l>>,
    /// By group: the steps whose frames had it.
    by_group: Vec<Vec<u32>>,
}

impl<'l> RowTraces<'l> {
    pub fn new(
        log: &'l FrameLog,
        calls: CallBatch,
        job: &JobRows,
        groups: &[RowGroup],
        units: &Units,
    ) -> io::Result<Self> {
        let numbers = FxHashMap::from_iter(groups.iter().map(|group| group.key).zip(0..));
        let (mut steps, mut extended) = (Vec::new(), BTreeMap::new());
        for (file, observations) in log.processes.iter().filter(|_| !groups.is_empty()) {
            let (selections, cells, buffer) = Default::default();
            let (spellings, numbers) = (&job.spellings, &numbers);
            let mut reader = ColumnReader { file, spellings, numbers, selections, cells, buffer };
            for observation in observations {
                let (id, function) =
                    (UnitId(Digest(observation.place.unit)), observation.place.function);
                let unit = units.get(id).filter(|unit| (function as usize) < unit.functions.len());
                let unit = unit.ok_or(io::ErrorKind::InvalidData)?;
                let unit = extended.entry(id).or_insert_with(|| ExtendedUnit::new(unit));
                steps.push(reader.step(observation, unit)?);
            }
        }
        extended.values_mut().for_each(ExtendedUnit::name);
        let mut by_group = vec![Vec::new(); groups.len()];
        for (number, step) in (0..).zip(&mut steps) {
            for site in step.sites.iter_mut().chain([&mut step.mark]) {
                site.unit = extended[&site.unit].unit.id;
            }
            for rows in step.rows.by_group.chunk_by(|a, b| a.0 == b.0) {
                by_group[rows[0].0 as usize].push(number);
            }
        }
        Ok(Self {
            units: extended.into_iter().map(|(id, extended)| (id, extended.unit)).collect(),
            calls: calls_by_group(calls, !log.has_unfollowed_calls, job, &numbers),
            steps,
            by_group,
        })
    }

    /// That of the group with this number.
    pub fn take(&mut self, group: usize) -> Trace {
        let mut calls = std::mem::take(&mut self.calls[group]);
        let mut trace = calls.pop().map(|last| last.after(calls.iter()).trace).unwrap_or_default();
        let callers = trace.frames.iter_mut().filter_map(|frame| frame.caller.as_mut());
        let units = trace.summaries.iter_mut().map(|summary| &mut summary.site.unit);
        for unit in units.chain(callers.map(|caller| &mut caller.unit)) {
            *unit = self.units.get(unit).map_or(*unit, |extended| extended.id);
        }
        let mut builder = RowTraceBuilder { trace, summary_ids: FxHashMap::default() };
        for step in self.by_group[group].iter().map(|&step| &self.steps[step as usize]) {
            step.add_to(&mut builder, group as u32);
        }
        if !builder.summary_ids.is_empty() {
            builder.trace.frames.push(Frame { thread: 0, caller: None, parent: None });
        }
        builder.trace
    }
}

/// By group. None counts unless all do, or rows would differ in whether theirs were seen.
fn calls_by_group(
    batch: CallBatch,
    is_whole: bool,
    job: &JobRows,
    numbers: &FxHashMap<RowKey, u32>,
) -> Vec<Vec<TraceBuilder>> {
    let mut groups = Vec::from_iter((0..numbers.len()).map(|_| Vec::new()));
    for call in batch.calls.into_iter().filter(|_| is_whole && batch.left_out == 0) {
        let key = call.input.split_once_str(" ").map(|(_, line)| Column::key_of_line(line));
        if let Some(&group) = key.and_then(|key| numbers.get(&job.spellings.settled(key))) {
            groups[group as usize].push(call.builder);
        }
    }
    groups
}

impl Step<'_> {
    fn add_to(&self, builder: &mut RowTraceBuilder, group: u32) {
        let Observation { sites, only, edges, .. } = self.observation;
        let value = |column: &Option<Column>, cells: &Option<Rc<ColumnCells>>, row: u32| {
            Some(column.as_ref()?.value(cells.as_ref()?.get(row as usize)))
        };
        let survivors = self.survivors.as_ref().map(|rows| rows.of_group(group).len());
        for (number, &(_, row)) in self.rows.of_group(group).iter().enumerate() {
            if value(only, &self.only, row).is_some_and(|truth| truth != Value::Bool(true)) {
                continue;
            }
            if !builder.summary_ids.contains_key(&self.mark) {
                builder.add(self.mark, Outcome::RAN, None);
            }
            for ((site, cells), &at) in sites.iter().zip(&self.cells).zip(&self.sites) {
                let seen = match (survivors, site.kind, edges) {
                    (Some(survivors), SiteKind::Branch, _) => Some(Value::Bool(number < survivors)),
                    (Some(survivors), ..) => Some(Value::Int(survivors as i64)),
                    (_, _, Some(edges)) => value(&site.values, cells, row).map(|value| {
                        let is_on = value.number().is_some_and(|number| edges.contains(&number));
                        let fields = vec![("is_on_an_edge".to_owned(), Value::Bool(is_on))];
                        Value::Object { type_name: "bins".to_owned(), fields }
                    }),
                    _ => value(&site.values, cells, row),
                };
                match (site.kind, seen) {
                    (SiteKind::Branch | SiteKind::Condition, Some(Value::Bool(truth))) => {
                        builder.add(at, Outcome(truth.into()), None);
                    }
                    (SiteKind::Branch | SiteKind::Condition, _) => {
                        builder.add(at, Outcome::UNDECIDED, None);
                    }
                    (_, seen) => builder.add(at, Outcome::RAN, seen),
                }
            }
        }
    }
}

#[derive(Default)]
struct RowTraceBuilder {
    trace: Trace,
    summary_ids: FxHashMap<SiteRef, SummaryId>,
}

impl RowTraceBuilder {
    /// Of a key with many rows, the sample has the first, and each with a new sort of value.
    fn add(&mut self, at: SiteRef, outcome: Outcome, value: Option<Value>) {
        let Trace { summaries, events, values, frames, .. } = &mut self.trace;
        let site = *self.summary_ids.entry(at).or_insert_with(|| {
            summaries.push(Summary::new(at));
            SummaryId(summaries.len() as u32 - 1)
        });
        let summary = &mut summaries[site.0 as usize];
        let before: (Flags, u64) = (summary.flags, summary.count(outcome));
        summary.add(outcome, value.as_ref());
        if summary.total() > FULL_SAMPLE.values && summary.flags == before.0 && before.1 > 0 {
            summary.sampled_from.get_or_insert(events.len() as u32);
            return;
        }
        let value = value.map(|value| {
            let recent = values.len().saturating_sub(32);
            let known = values[recent..].iter().position(|known| *known == value);
            ValueId(known.map_or_else(
                || {
                    values.push(value);
                    values.len() - 1
                },
                |at| recent + at,
            ) as u32)
        });
        // All steps share the frame that comes last.
        events.push(Event { site, outcome, frame: Some(FrameId(frames.len() as u32)), value });
    }
}

/// Reads each of one process's columns once.
struct ColumnReader<'l, 'j> {
    file: &'l File,
    spellings: &'j Spellings,
    /// By key: the number of its group.
    numbers: &'j FxHashMap<RowKey, u32>,
    selections: FxHashMap<&'l Column, Rc<Selection>>,
    /// By the keys and the values.
    cells: FxHashMap<[&'l Column; 2], Rc<ColumnCells>>,
    buffer: Vec<u8>,
}

impl<'l> ColumnReader<'l, '_> {
    fn step(
        &mut self,
        observation: &'l Observation,
        unit: &mut ExtendedUnit,
    ) -> io::Result<Step<'l>> {
        let Observation { keys, sites, only, survivors, .. } = observation;
        let mut cells = |values: &'l Option<Column>| {
            values.as_ref().map(|values| self.cells(keys, values)).transpose()
        };
        Ok(Step {
            only: cells(only)?,
            cells: sites.iter().map(|site| cells(&site.values)).collect::<io::Result<_>>()?,
            observation,
            rows: self.selection(keys)?,
            survivors: survivors.as_ref().map(|keys| self.selection(keys)).transpose()?,
            mark: unit.mark(observation),
            sites: unit.sites(observation),
        })
    }

    fn selection(&mut self, keys: &'l Column) -> io::Result<Rc<Selection>> {
        if !self.selections.contains_key(keys) {
            let (mut selection, mut position) = (Selection::default(), 0);
            keys.each_cell(self.file, &mut self.buffer, |cell| {
                if let Some(&group) = self.numbers.get(&self.spellings.settled(keys.key(cell))) {
                    selection.by_group.push((group, selection.positions.len() as u32));
                    selection.positions.push(position);
                }
                position += 1;
            })?;
            selection.by_group.sort_unstable();
            self.selections.insert(keys, selection.into());
        }
        Ok(Rc::clone(&self.selections[keys]))
    }

    fn cells(&mut self, keys: &'l Column, values: &'l Column) -> io::Result<Rc<ColumnCells>> {
        if !self.cells.contains_key(&[keys, values]) {
            let rows = self.selection(keys)?;
            let cells = values.cells_at(&rows.positions, self.file, &mut self.buffer)?;
            self.cells.insert([keys, values], cells.into());
        }
        Ok(Rc::clone(&self.cells[&[keys, values]]))
    }
}

/// A unit that gains sites. It keeps the original's id until it is named.
struct ExtendedUnit {
    unit: Unit,
    /// By function and tokens.
    added: FxHashMap<(u32, Digest), u32>,
    /// By function and line.
    marks: FxHashMap<(u32, u32), u32>,
}

impl ExtendedUnit {
    fn new(unit: &Unit) -> Self {
        Self { unit: unit.clone(), added: FxHashMap::default(), marks: FxHashMap::default() }
    }

    fn site(&mut self, observation: &Observation, kind: SiteKind, text: &str, role: &str) -> u32 {
        let (Observation { place, line, .. }, sites) = (observation, &mut self.unit.sites);
        let tokens = Digest::of_parts([&place.operation, kind.name(), role]);
        *self.added.entry((place.function, tokens)).or_insert_with(|| {
            sites.push(Site::new(kind, place.function, *line, text.to_owned(), tokens));
            sites.len() as u32 - 1
        })
    }

    fn sites(&mut self, observation: &Observation) -> Vec<SiteRef> {
        let sites = observation.sites.iter();
        let indexes = sites.map(|site| self.site(observation, site.kind, &site.text, &site.role));
        let indexes = Vec::from_iter(indexes);
        let mark = self.mark(observation).index as usize;
        let statement = self.unit.sites[mark].leads_to.first().map(|&(_, statement)| statement);
        for (site, &index) in observation.sites.iter().zip(&indexes) {
            let is_operand = matches!(site.kind, SiteKind::Left | SiteKind::Right);
            let whole = indexes.last().copied().filter(|_| is_operand);
            let added = &mut self.unit.sites[index as usize];
            (added.literal, added.parent) =
                (site.is_literal, whole.or(statement.filter(|_| site.is_deciding)));
        }
        indexes.into_iter().map(|index| SiteRef { unit: self.unit.id, index }).collect()
    }

    /// A line within a statement gets a statement of its own.
    fn mark(&mut self, observation: &Observation) -> SiteRef {
        let place = (observation.place.function, observation.line);
        if !self.marks.contains_key(&place) {
            let is_here = |site: &Site| {
                site.kind == SiteKind::Statement && (site.function, site.line) == place
            };
            let text = String::from_iter(self.unit.line(place.1).chars().take(100));
            let statement = match self.unit.sites.iter().position(is_here) {
                Some(index) => index as u32,
                None => self.site(observation, SiteKind::Statement, &text, &text),
            };
            let mark = self.site(observation, SiteKind::Mark, "", &text);
            self.unit.sites[mark as usize].leads_to = vec![(Outcome::RAN, statement)];
            self.marks.insert(place, mark);
        }
        SiteRef { unit: self.unit.id, index: self.marks[&place] }
    }

    fn name(&mut self) {
        let added = &self.unit.sites[self.unit.sites.len() - self.added.len()..];
        let parts = [self.unit.id.0].into_iter().chain(added.iter().map(|site| site.tokens));
        self.unit.id = UnitId(Digest::of_parts(parts.map(Digest::to_bytes)));
    }
}
