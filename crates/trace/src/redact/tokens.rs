//! Finds tokens that are known by their shape, private keys, and hashes of passwords.
//!
//! The prefixes and lengths are those in the rules of gitleaks,
//! <https://github.com/gitleaks/gitleaks>, as of July 2026. Each length is a least one here, so
//! that a token is found when it was cut short.

use std::ops::Range;

use bstr::ByteSlice;

use super::escapes::{ends_in_escape, run_length};

/// The fewest characters in any token.
const SHORTEST_TOKEN: usize = 18;

/// Prefixes, and how many characters follow at least.
#[rustfmt::skip]
const TOKENS: [(&[&str], usize); 30] = [
    (&["ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"], 20),                     // GitHub
    (&["glpat-", "gldt-", "glrt-", "glcbt-", "glptt-", "gloas-", "glsoat-", "glagent-"], 20), // GitLab
    (&["xoxa-", "xoxb-", "xoxe-", "xoxe.", "xoxo-", "xoxp-", "xoxr-", "xoxs-", "xapp-"], 16), // Slack
    (&["sk_live_", "sk_test_", "sk_prod_", "rk_live_", "rk_test_", "rk_prod_"], 10),    // Stripe
    (&["sk-ant-", "sk-proj-", "sk-svcacct-", "sk-admin-", "pplx-"], 20), // Anthropic, OpenAI, Perplexity
    (&["sk-"], 40),                                                       // OpenAI
    (&["AIza"], 28),                                                      // Google
    (&["ABSK", "bedrock-api-key-"], 40),                                  // Amazon Bedrock
    (&["LTAI"], 20),                                                      // Alibaba
    (&["hf_", "api_org_"], 28),                                           // Hugging Face
    (&["npm_", "rubygems_", "CLOJARS_"], 28),
    (&["pypi-AgE"], 20),
    (&["AKCp", "cmVmd"], 50),                                             // Artifactory
    (&["SG."], 60),                                                       // SendGrid
    (&["xkeysib-"], 24),                                                  // Brevo
    (&["shpat_", "shpca_", "shppa_", "shpss_"], 24),                      // Shopify
    (&["sq0atp-"], 22),                                                   // Square
    (&["dop_v1_", "doo_v1_", "dor_v1_"], 24),                             // DigitalOcean
    (&["dapi"], 32),                                                      // Databricks
    (&["hvs.", "hvb."], 28),                                              // Vault
    (&["glc_", "glsa_", "eyJrIjoi"], 24),                                 // Grafana
    (&["sntrys_", "sntryu_"], 24),                                        // Sentry
    (&["ATATT3"], 24),                                                    // Atlassian
    (&["HRKU-", "fo1_", "fm2_"], 28),                                     // Heroku, Fly.io
    (&["pscale_tkn_", "pscale_pw_", "pscale_oauth_"], 20),                // PlanetScale
    (&["lin_api_", "ntn_", "PMAK-"], 28),                                 // Linear, Notion, Postman
    (&["pul-", "pnu_", "dp.pt."], 36),                                    // Pulumi, Prefect, Doppler
    (&["dt0c01.", "sgp_"], 36),                                           // Dynatrace, Sourcegraph
    (&["AGE-SECRET-KEY-1", "ops_eyJ"], 16),                               // age, 1Password
    (&["sha256~"], 43),                                                   // OpenShift
];
const AWS_PREFIXES: [&str; 5] = ["AKIA", "ASIA", "ABIA", "ACCA", "A3T"];
/// What follows one of these is all that it takes to post.
const WEBHOOKS: [&str; 2] = ["hooks.slack.com", ".webhook.office.com"];
/// How hashes of passwords start: in the format of `crypt`, and those of Django and Werkzeug.
const PASSWORD_HASHES: [&str; 18] = [
    "$argon2",
    "$2a$",
    "$2b$",
    "$2y$",
    "$5$",
    "$6$",
    "$7$",
    "$y$",
    "$apr1$",
    "$bcrypt",
    "$pbkdf2",
    "$scrypt$",
    "argon2$",
    "bcrypt_sha256$",
    "pbkdf2_sha",
    "pbkdf2:sha",
    "scrypt$",
    "scrypt:",
];
/// A probe may cut a hash to 32 characters.
const SHORTEST_HASH: usize = 30;

pub(super) fn find(text: &[u8], found: &mut Vec<Range<usize>>) {
    let mut at = 0;
    // A long enough run of token characters must include this byte, so most text is skipped.
    while let Some(&byte) = text.get(at + SHORTEST_TOKEN - 1) {
        let probe = at + SHORTEST_TOKEN - 1;
        if !is_token_byte(byte) {
            at = probe + 1;
        } else if let Some(gap) = text[at..probe].iter().rposition(|&byte| !is_token_byte(byte)) {
            at += gap + 1;
        } else {
            let end = probe + run_length(&text[probe..], is_token_byte);
            found.extend(in_run(text, at..end));
            at = end;
        }
    }
    if text.len() >= 2 * SHORTEST_TOKEN {
        found.extend(text.find_iter("PRIVATE KEY").filter_map(|at| private_key(text, at)));
    }
    let mut done = 0;
    while let Some(dollar) = text[done..].find_byte(b'$').map(|at| done + at) {
        let hash = password_hash(text, dollar);
        done = hash.as_ref().map_or(dollar + 1, |hash| hash.end);
        found.extend(hash);
    }
}

/// The one whose first `$` is here.
fn password_hash(text: &[u8], dollar: usize) -> Option<Range<usize>> {
    const LONGEST_SCHEME: usize = 24;
    let is_start = |&at: &usize| {
        matches!(text[at], b'$' | b'a' | b'b' | b'p' | b's')
            && PASSWORD_HASHES.iter().any(|scheme| text[at..].starts_with_str(scheme))
    };
    let in_scheme = |byte: &&u8| byte.is_ascii_alphanumeric() || b"_:".contains(byte);
    let scheme = text[..dollar].iter().rev().take(LONGEST_SCHEME).take_while(in_scheme).count();
    let start = (dollar - scheme..=dollar).find(is_start)?;
    let belongs = |byte: u8| is_base64(byte) || b"$.-_".contains(&byte);
    let mut end = dollar + run_length(&text[dollar..], belongs);
    // Commas stand only between its parameters, as in `m=65536,t=3`.
    while matches!(text[end..], [b',', b'a'..=b'z', b'=', ..]) {
        end += 1 + run_length(&text[end + 1..], belongs);
    }
    (end - start >= SHORTEST_HASH).then_some(start..end)
}

fn is_token_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-' | b'.' | b'~')
}

fn is_base64(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'/' | b'=')
}

/// A token starts a word, or follows an escape such as `\n` or `%20`.
fn in_run(text: &[u8], run: Range<usize>) -> Option<Range<usize>> {
    if WEBHOOKS.iter().any(|host| text[run.clone()].ends_with_str(host)) {
        let path =
            run_length(&text[run.end..], |byte| is_token_byte(byte) || b"/@".contains(&byte));
        return (path > 2 * SHORTEST_TOKEN).then(|| run.end + 1..run.end + path);
    }
    let end = run.start + text[run.clone()].trim_end_with(|c| c == '.').len();
    let is_start = |&at: &usize| {
        at == run.start || !text[at - 1].is_ascii_alphanumeric() || ends_in_escape(&text[..at])
    };
    let mut starts = (run.start..(end + 1).saturating_sub(SHORTEST_TOKEN)).filter(is_start);
    starts.find(|&start| is_token(&text[start..end])).map(|start| start..end)
}

fn is_token(word: &[u8]) -> bool {
    // A name in code, such as `npm_config_registry`, has no long stretch that mixes kinds.
    let looks_generated = |rest: &[u8]| {
        rest.split(|byte| !byte.is_ascii_alphanumeric()).take(8).any(|stretch| {
            let has = |is_kind: fn(&u8) -> bool| stretch.iter().any(is_kind);
            stretch.len() >= 20
                || stretch.len() >= 8
                    && (has(u8::is_ascii_digit)
                        || has(u8::is_ascii_uppercase) && has(u8::is_ascii_lowercase))
        })
    };
    let has_prefix = |&(prefixes, least): &(&[&str], usize)| {
        let candidates = prefixes.iter().filter(|prefix| prefix.as_bytes()[0] == word[0]);
        let mut rests = candidates.filter_map(|prefix| word.strip_prefix(prefix.as_bytes()));
        rests.any(|rest| rest.len() >= least && looks_generated(rest))
    };
    let is_aws = || {
        AWS_PREFIXES.iter().any(|prefix| word.starts_with_str(prefix))
            && run_length(word, |byte| byte.is_ascii_uppercase() || byte.is_ascii_digit()) == 20
    };
    // Its first part is the Base64 of a JSON object that names an algorithm or a type.
    let is_jwt = || {
        ["eyJhbGci", "eyJ0eXAi", "eyJraWQi"].iter().any(|start| word.starts_with_str(start))
            || word.starts_with(b"eyJ") && word[..word.len().min(512)].contains_str(".eyJ")
    };
    TOKENS.iter().any(has_prefix) || is_aws() || is_jwt()
}

/// What stands between `-----BEGIN … PRIVATE KEY-----` and its end, which may be cut off.
fn private_key(text: &[u8], at: usize) -> Option<Range<usize>> {
    const LONGEST_HEADERS: usize = 200;
    const LONGEST_KEY: usize = 16 << 10;
    let within = |start: usize, length: usize| &text[start..text.len().min(start + length)];
    text[at.saturating_sub(32)..at].lines().next_back()?.find("-----BEGIN")?;
    let after = at + within(at, 32).find("-----")? + "-----".len();
    let is_key = |stretch: &&[u8]| stretch.len() >= 24;
    let first = within(after, LONGEST_HEADERS).split(|&byte| !is_base64(byte)).find(is_key)?;
    let start = after + text[after..].find(first)?;
    let body = within(start, LONGEST_KEY);
    let length = body
        .find("-----END")
        .unwrap_or_else(|| run_length(body, |byte| is_base64(byte) || b"\\\r\n".contains(&byte)));
    let is_between = !text[after..start].contains_str("-----END");
    is_between.then(|| start..start + body[..length].trim_ascii_end().len())
}
