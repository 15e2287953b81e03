//! The page: one HTML document with its styles, its script and its data inside it.
//!
//! The script puts data on the screen as text only, and a policy forbids every other script.

mod budget;
mod confidence;
mod findings;
pub mod of_diff;
pub mod of_sitting;
pub mod of_store;
mod run;
mod runs;

use std::path::Path;
use std::sync::LazyLock;

use base64::Engine;
use serde_json::{Value as Json, json};
use sha2::{Digest, Sha256};

use crate::{escape, words};

macro_rules! assets {
    ($($name:literal),+) => { [$(include_str!(concat!("../../page/", $name))),+] };
}

static STYLE: LazyLock<String> = LazyLock::new(|| assets!["base.css", "views.css"].concat());

/// The modules, each after those that it needs when it starts, as one: a page cannot import from
/// itself.
static SCRIPT: LazyLock<String> = LazyLock::new(|| {
    let modules = assets![
        "dom.js",
        "state.js",
        "server.js",
        "alignment.js",
        "calls.js",
        "run.js",
        "list.js",
        "map.js",
        "chart.js",
        "plots.js",
        "source.js",
        "curves.js",
        "warnings.js",
        "answer.js",
        "review.js",
        "main.js"
    ];
    let own = |module: &'static str| {
        let imports = module.rfind(" from \"./").and_then(|at| Some(at + module[at..].find('\n')?));
        module[imports.unwrap_or(0)..].replace("\nexport ", "\n")
    };
    modules.map(own).concat()
});

/// A report that is ready to write.
pub struct Report {
    pub html: String,
    pub runs: usize,
    /// How many runs it lists, and how many it has in full.
    pub listed: usize,
    pub detailed: usize,
}

/// The content security policy. A served page may also call its server.
pub fn policy(is_served: bool) -> String {
    let hash = |text: &str| base64::engine::general_purpose::STANDARD.encode(Sha256::digest(text));
    format!(
        "default-src 'none'; script-src 'sha256-{}'; style-src 'sha256-{}'; img-src data:; base-uri 'none'; \
         form-action 'none'; require-trusted-types-for 'script'{}",
        hash(&SCRIPT),
        hash(&STYLE),
        if is_served { "; connect-src 'self'" } else { "" },
    )
}

fn document(data: &Json, is_served: bool) -> String {
    // Without `<`, nothing in the data can end its element.
    let data = escape::json(data).replace('<', "\\u003c");
    let (before, after) = include_str!("../../page/index.html")
        .split_once("<!-- parts -->")
        .expect("it has a place for them");
    format!(
        "{before}<meta http-equiv=\"Content-Security-Policy\" content=\"{}\">\n<style>{}</style>\n\
         <script type=\"application/json\" id=\"data\">{data}</script>\n<script type=\"module\">{}</script>{after}",
        policy(is_served),
        *STYLE,
        *SCRIPT,
    )
}

pub fn text(report: &Report, out: &Path) -> String {
    let Report { html, runs, listed, detailed } = report;
    let [runs, listed, detailed] = [runs, listed, detailed].map(|&it| (it, words::grouped(it)));
    let cover = match (listed.0 == runs.0, detailed.0 == runs.0) {
        (_, true) => "every run in full".to_owned(),
        (true, false) => {
            format!("all {} runs, and the {} most telling in full", runs.1, detailed.1)
        }
        (false, _) => {
            format!("the {} most telling of {} runs, and {} in full", listed.1, runs.1, detailed.1)
        }
    };
    format!(
        "Wrote {} ({:.1} MB), with {cover}.\n",
        escape::line(&out.to_string_lossy()),
        html.len() as f64 / 1e6
    )
}

pub fn json(report: &Report, out: &Path) -> Json {
    let Report { html, runs, listed, detailed } = report;
    json!({"out": out.to_string_lossy(), "bytes": html.len(), "runs": runs, "listed": listed, "detailed": detailed})
}
