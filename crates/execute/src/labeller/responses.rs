//! Labels requests by the responses that a HAR file holds, or that another server gives.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use runsayer_files::har::{self, HarFile};
use runsayer_job::{Error, Observer, runs};
use runsayer_record::Recorded;
use runsayer_record::http::{Exchange, replay, run_of_exchange};
use runsayer_store::{Entry, Recording, Store};
use runsayer_trace::typed_json::{self, UNCOMPARABLE};
use runsayer_trace::{Behaviour, Comparison, Digest, Exit, Output, Run, Split, Verdict, mask};
use serde_json::Value as Json;

use super::command::{ComparisonOptions, LabellerAnswer, LabellerCommand, words};
use super::reference::same_json;
use crate::inputs::{Traffic, har_file_of};
use crate::parts::has_server;
use crate::{RecordOptions, RecordingPlan};

/// The right response for each run of one program.
pub(super) struct ReferenceResponses {
    /// By the name of a run. The error says why it has none.
    right: HashMap<String, Result<RightResponse, &'static str>>,
    comparison: Comparison,
}

#[derive(Clone)]
struct RightResponse {
    /// The request.
    input: Vec<u8>,
    /// As the result of a run.
    json: Option<Json>,
    /// That of the result, which does not depend on what a trace has masked.
    digest: Option<Digest>,
    /// An earlier request was not sent, or got no response.
    may_lack_state: bool,
}

impl ReferenceResponses {
    /// None unless the reference is a HAR file or a server. `entries` are runs of one program, whose
    /// latest recording this is.
    pub fn new(
        command: &LabellerCommand,
        recording: &Recording,
        (store, entries): (&Store, &[Entry]),
        options: &ComparisonOptions,
        observer: &dyn Observer,
    ) -> Result<Option<Self>, Error> {
        let file = har_file(command);
        if recording.capture.split != Some(Split::Requests) {
            let problem = "a HAR file is a reference only for requests; record with --each request";
            return file.map_or(Ok(None), |_| Err(Error::usage(problem)));
        } else if file.is_none() && har_file_of(recording).is_none() && !has_server(store, entries)?
        {
            return Ok(None);
        }
        let (comparison, mut right) = (options.over(recording)?, HashMap::new());
        let saved = |path: &Path| -> Result<Vec<_>, Error> {
            let redaction = runs::redaction(&recording.capture.redact)?;
            let redaction = redaction.with_scrub(comparison.scrub_patterns());
            let file = HarFile::read(&command.folder.join(path))?;
            let exchanges = file.exchanges.iter().chain(&file.static_files);
            let runs = exchanges.map(|exchange| run_of_exchange(exchange, &redaction));
            Ok(runs.map(|run| RightResponse::of(run, false)).collect())
        };
        for id in BTreeSet::from_iter(entries.iter().map(|entry| entry.recording)) {
            // A server gets all of a recording's requests, since each may depend on the earlier.
            let references = match file {
                Some(path) => saved(path)?,
                None => {
                    let traffic = Traffic::of_recording(store, id, recording)?;
                    ask_server(&traffic, command, recording, &comparison, observer)?
                }
            };
            let own = store.entries_in(id)?;
            let inputs: Vec<_> =
                own.iter().map(|entry| store.input(entry)).collect::<Result<_, _>>()?;
            right.extend(own.into_iter().map(|entry| entry.name).zip(paired(&inputs, &references)));
        }
        Ok(Some(Self { right, comparison }))
    }

    pub fn check(&self, run: &str, behaviour: &Behaviour) -> LabellerAnswer {
        let right = self.right.get(run).unwrap_or(&Err(NO_SUCH_REQUEST));
        let verdict = right.as_ref().map_err(|cause| *cause).and_then(|right| {
            let json = right.json.as_ref().ok_or("the reference has no response to the request")?;
            let own = match behaviour.result.as_ref().and_then(parsed) {
                None if behaviour.exit == Exit::TimedOut => return Err("the request timed out"),
                own => own.unwrap_or_default(),
            };
            let is_equal = behaviour.result.as_ref().map(|result| result.digest) == right.digest;
            match verdict(if is_equal { json } else { &own }, json, &self.comparison)? {
                Verdict::Fail if right.may_lack_state => Err(
                    "it differs, but the reference missed an earlier request, and may lack state",
                ),
                verdict => Ok(verdict),
            }
        });
        LabellerAnswer::new(verdict.map_err(str::to_owned), None)
    }
}

impl RightResponse {
    fn of(run: Run, may_lack_state: bool) -> Self {
        let json = run.behaviour.result.as_ref().and_then(parsed);
        let digest = run.behaviour.result.map(|result| result.digest);
        Self { input: run.input, json, digest, may_lack_state }
    }
}

/// The file that a reference names in the place of a command.
fn har_file(command: &LabellerCommand) -> Option<&Path> {
    let path = Path::new(command.command.trim());
    let is_sole = !command.command.trim().contains(' ') || command.folder.join(path).is_file();
    Some(path).filter(|path| is_sole && har::is_har(path))
}

fn ask_server(
    traffic: &Traffic,
    command: &LabellerCommand,
    recording: &Recording,
    comparison: &Comparison,
    observer: &dyn Observer,
) -> Result<Vec<RightResponse>, Error> {
    let options = RecordOptions {
        command: words(&command.command)?.into_iter().map(Into::into).collect(),
        black_box: Some(true),
        redact: recording.capture.redact.clone(),
        timeout: command.timeout.or(Some(crate::TIMEOUT_FOR_AN_INPUT.as_secs_f64())),
        ..RecordOptions::default()
    };
    let mut setup = RecordingPlan::without_inputs(&options, &command.folder)?.setup;
    (setup.capture.split, setup.comparison) = (Some(Split::Requests), comparison.clone());
    Traffic::check(&setup)?;
    observer.start("asking the reference", Some(traffic.exchanges.len()));
    let mut runs = Vec::new();
    let replayed = replay(&setup, &traffic.exchanges, observer.stop(), &mut |recorded| {
        if let Recorded::Run(run) = recorded {
            runs.push(*run);
            observer.advance();
        }
    });
    replayed.map_err(|error| match error {
        runsayer_record::Error::Interrupted => error.into(),
        _ => Error::usage(format!("the reference failed, so nothing was labelled: {error}")),
    })?;
    let mut may_lack_state = false;
    let response = |(run, exchange): (Run, &Exchange)| {
        let is_harmless = exchange.obstacle.is_some() && exchange.request.is_safe();
        may_lack_state |= !run.complete && !is_harmless;
        RightResponse::of(run, may_lack_state)
    };
    Ok(runs.into_iter().zip(&traffic.exchanges).map(response).collect())
}

fn parsed(result: &Output) -> Option<Json> {
    serde_json::from_slice(&result.start).ok()
}

const NO_SUCH_REQUEST: &str = "the reference has no such request";

/// For each of our inputs, the response to the same request in the same turn. Headers count where
/// they can, since a proxy or another client adds its own.
fn paired(
    ours: &[Vec<u8>],
    responses: &[RightResponse],
) -> Vec<Result<RightResponse, &'static str>> {
    let key = |input: &[u8], has_headers: bool| {
        let mut json: Json = serde_json::from_slice(&mask::anonymous(input)).unwrap_or_default();
        if let Some(fields) = json.as_object_mut().filter(|_| !has_headers) {
            fields.shift_remove("headers");
        }
        json.to_string()
    };
    let theirs = Vec::from_iter(responses.iter().map(|response| &response.input));
    let (ours, theirs) = (&Vec::from_iter(ours), &theirs);
    let mut pairs = vec![Err(NO_SUCH_REQUEST); ours.len()];
    for has_headers in [false, true] {
        let [ours, theirs] = [ours, theirs].map(|inputs| {
            let mut turns = HashMap::<_, Vec<_>>::new();
            for (at, input) in inputs.iter().enumerate() {
                turns.entry(key(input, has_headers)).or_default().push(at);
            }
            turns
        });
        for (key, own) in ours {
            // A trace may have shown a secret that their input still has.
            let with_secrets = || {
                let fits = mask::template(key.as_bytes());
                let fitting = theirs.iter().filter(|(other, _)| fits(other.as_bytes()));
                Vec::from_iter(fitting.flat_map(|(_, turns)| turns.iter().copied()))
            };
            let mut others = match theirs.get(&key) {
                None if mask::is_in(key.as_bytes()) => with_secrets(),
                others => others.cloned().unwrap_or_default(),
            };
            others.sort_unstable();
            for (turn, &at) in own.iter().enumerate().filter(|_| !others.is_empty()) {
                if others.len() == own.len() {
                    pairs[at] = Ok(responses[others[turn]].clone());
                } else if pairs[at].is_err() {
                    pairs[at] = Err("the reference has this request another number of times");
                }
            }
        }
    }
    pairs
}

/// The error says why there is none.
fn verdict(own: &Json, right: &Json, comparison: &Comparison) -> Result<Verdict, &'static str> {
    let is_unread = |json: &Json| json.get(UNCOMPARABLE).is_some();
    if is_unread(own) || is_unread(right) {
        return Err("the request had a secret or an unread part, so it cannot be compared");
    }
    let has_same_status = own["status"] == right["status"];
    let has_unread_body = is_unread(&own["body"]) || is_unread(&right["body"]);
    let is_redirect = matches!(right["status"].as_u64(), Some(301..=303 | 307 | 308));
    // One server names itself where another gives only the path.
    let [own_location, right_location] = [own, right].map(|json| {
        let url = json["headers"]["location"].as_str()?;
        let url = url.strip_prefix("{origin}").filter(|path| path.starts_with('/')).unwrap_or(url);
        Some(Json::from_iter([("location", url)]))
    });
    // A file has text where a server sent bytes in another character set.
    let [own_body, right_body] = [own, right].map(|json| match json.get("body") {
        Some(body) if body[typed_json::TYPE] == "bytes" => Some(typed_json::plain(body.clone())),
        body => body.cloned(),
    });
    let text = |json: &Json| Output::of(json.to_string().as_bytes());
    let is_same = |own: &Option<Json>, right: &Option<Json>| match (own, right) {
        (Some(own), Some(right)) => {
            comparison.same_output(&text(own), &text(right)) || same_json(own, right, comparison)
        }
        _ => own == right,
    };
    // A pattern of `--scrub` is written for the whole result.
    let is_same_whole = || comparison.same_output(&text(own), &text(right));
    let has_same_head = has_same_status && is_same(&own_location, &right_location);
    match right["status"].as_u64() {
        _ if has_same_status && !has_unread_body && is_same_whole() => Ok(Verdict::Pass),
        _ if has_same_head && !has_unread_body && is_same(&own_body, &right_body) => {
            Ok(Verdict::Pass)
        }
        // A browser neither shows nor saves the body of a redirect.
        _ if has_same_head && has_unread_body && is_redirect && right_location.is_some() => {
            Ok(Verdict::Pass)
        }
        _ if has_same_status && is_redirect && right_location.is_none() => {
            Err("the reference does not say where the redirect leads")
        }
        Some(500) => Err("the reference failed on the request, with the status 500"),
        Some(304) => Err("the reference has only the status 304, which is for a cache"),
        _ if has_same_head && has_unread_body => {
            Err("the status is the same, but a body was not saved or is too large")
        }
        _ => Ok(Verdict::Fail),
    }
}
