//! Any text is refused, or gives an oracle whose own text reads back as the same oracle.

#![no_main]

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use runsayer_analysis::oracle;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    // A network's weights may follow a zero byte as they are, since Base64 hides their structure.
    let mut parts = bytes.splitn(2, |&byte| byte == 0);
    let mut text = String::from_utf8_lossy(parts.next().unwrap_or_default()).into_owned();
    text.extend(parts.map(|weights| format!("safetensors = '{}'\n", STANDARD.encode(weights))));

    let Ok(oracle) = oracle::from_text(&text) else { return };
    let written = oracle.to_text().expect("it is small");
    let again = oracle::from_text(&written).expect("what is written can be read");
    assert_eq!(again, oracle);
    assert_eq!(again.to_text().expect("it is small"), written);
});
