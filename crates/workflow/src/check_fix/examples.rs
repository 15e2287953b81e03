//! A fix's findings as tests.

use runsayer_execute::change::BehaviourChange;
use runsayer_execute::inputs::stored_case;
use runsayer_execute::labeller::{LabellerCommand, reference_result};
use runsayer_execute::search::{InputTest, InputTests, TestedProgram};
use runsayer_job::{Error, Observer};
use runsayer_trace::Provenance;

use super::nearby::NearbyInputs;
use super::reason::FixReason;

const MOST_TESTS: usize = 20;

/// `findings` come with the most telling first.
pub(super) fn tests_of<'f>(
    findings: impl Iterator<Item = (FixReason, &'f BehaviourChange)>,
    inputs: &NearbyInputs,
    reference: Option<&LabellerCommand>,
    observer: &dyn Observer,
) -> Result<InputTests, Error> {
    use FixReason::*;
    let mut tests = Vec::new();
    for (reason, change) in findings {
        let stored = inputs.entries.iter().find(|entry| entry.name == change.run);
        let is_new = matches!(reason, TooNarrow | TooWide | UnlikeNearby);
        if tests.len() == MOST_TESTS || stored.is_none() && !is_new {
            continue;
        }
        let (before, after) = (Some(&change.before), change.after.as_ref());
        let (known, is_right, remark) = match reason {
            StillFails | Mended => (before, false, "Its old result was labelled as failing."),
            LooksUnfixed | TooNarrow => {
                (before, false, "Only the oracle says that its old result is wrong.")
            }
            Broken => (before, true, "Its old result was labelled as passing."),
            NewCrash => (before, true, "It used to end without an error."),
            LooksBroken | TooWide => {
                (before, true, "Only the oracle says that its old result is right.")
            }
            UnlikeTheReference | UnlikeNearby => {
                (after, false, "The reference has another result.")
            }
            LikeTheReference => (after, true, "The reference has this result."),
            Approved => (after, true, "This result was labelled as passing."),
            _ => continue,
        };
        let Some(known) = known.filter(|_| !change.input.is_cut()) else { continue };
        let recording = stored.map_or(&inputs.recording, |entry| inputs.recording_of(entry));
        let (input, folder) = (change.input.start.clone(), &inputs.program.setup.folder);
        let case =
            stored_case(&change.run, &Provenance::Generated(None), input, recording, folder)?;
        let asked = reference.filter(|_| !is_right);
        let right = asked.map(|command| reference_result(command, recording, &case, observer));
        tests.push(match right.transpose()?.flatten() {
            Some(right) => InputTest::new(case, right, true, "The reference has this result."),
            None => InputTest {
                is_excerpt: change.skipped > 0,
                ..InputTest::new(case, known.clone(), is_right, remark)
            },
        });
    }
    Ok(InputTests { program: TestedProgram::of(&inputs.program.setup)?, tests })
}
