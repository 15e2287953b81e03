//! Takes out of a trace the kinds of observation that are not to be kept.

use crate::{Event, Keep, Summary, SummaryId, Trace, Units, Value, ValueId};

impl Trace {
    /// A site whose values go keeps its counts, since lines follow from those.
    pub fn prune(&mut self, keep: Keep, units: &Units) {
        if keep == Keep::ALL {
            return;
        }
        self.kept = keep;
        let kind = |summary: &Summary| Keep::of(units.site(summary.site).kind);
        let has_events: Vec<_> = self.summaries.iter().map(|it| keep.has(kind(it))).collect();
        self.retain_events(&has_events);
        for summary in self.summaries.iter_mut().filter(|it| !keep.has(kind(it))) {
            let Summary { site, counts, sampled_from, .. } = *summary;
            *summary = Summary { counts, sampled_from, ..Summary::new(site) };
        }
        if !keep.has(Keep::BRANCHES) {
            self.retain_summaries(|summary| kind(summary) != Keep::BRANCHES);
        }
        self.drop_unused_values();
    }

    /// `has_events` is by summary. Each summary still says from where its events are missing.
    fn retain_events(&mut self, has_events: &[bool]) {
        let stays = |event: &Event| has_events[event.site.0 as usize];
        let mut new_positions = Vec::with_capacity(self.events.len());
        let mut length = 0;
        for (position, event) in (0..).zip(&self.events) {
            new_positions.push(length);
            if stays(event) {
                length += 1;
            } else {
                let gap = &mut self.summaries[event.site.0 as usize].sampled_from;
                *gap = Some(gap.unwrap_or(position).min(position));
            }
        }
        for gap in self.summaries.iter_mut().filter_map(|it| it.sampled_from.as_mut()) {
            *gap = new_positions.get(*gap as usize).copied().unwrap_or(length);
        }
        self.events.retain(stays);
    }

    /// The summaries that go must have no events.
    fn retain_summaries(&mut self, stays: impl Fn(&Summary) -> bool) {
        let mut new_ids = Vec::with_capacity(self.summaries.len());
        for summary in std::mem::take(&mut self.summaries) {
            new_ids.push(SummaryId(self.summaries.len() as u32));
            self.summaries.extend(Some(summary).filter(&stays));
        }
        self.events.iter_mut().for_each(|event| event.site = new_ids[event.site.0 as usize]);
    }

    pub(crate) fn drop_unused_values(&mut self) {
        let mut old = std::mem::take(&mut self.values);
        let mut new_ids = vec![None; old.len()];
        for id in self.events.iter_mut().filter_map(|event| event.value.as_mut()) {
            let index = id.0 as usize;
            *id = *new_ids[index].get_or_insert_with(|| {
                self.values.push(std::mem::replace(&mut old[index], Value::Null));
                ValueId(self.values.len() as u32 - 1)
            });
        }
    }
}
