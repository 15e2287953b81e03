//! One HTML document with its styles, its script and its data inside it.
//!
//! The script puts data on the screen as text only, and a policy forbids every other script.

use std::sync::LazyLock;

use base64::Engine;
use serde::Serialize;
use sha2::{Digest, Sha256};

use crate::escape;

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

pub(super) fn document(data: &impl Serialize, is_served: bool) -> String {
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

/// What a value takes in the document.
pub(super) fn size(value: &impl Serialize) -> usize {
    let text = escape::json(value);
    text.len() + 5 * text.matches('<').count() + 1
}
