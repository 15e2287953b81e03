use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::{Behaviour, Trace};

/// Put together here, so that no scanner finds a token in this file.
fn made_up(prefix: &str, length: usize) -> String {
    prefix.chars().chain("a7Kq2Zx9".chars().cycle().take(length)).collect()
}

fn redaction(names: &[&str]) -> Redaction {
    Redaction::new(&Vec::from_iter(names.iter().map(|&name| name.to_owned()))).unwrap()
}

fn shown(text: &str) -> String {
    redaction(&[]).text(text).into_owned()
}

/// What is stored of `stdout`, when the input shows the secret `input`.
fn stored(input: &str, stdout: &str, comparison: &Comparison) -> Output {
    stored_output(input, Output::of(stdout.as_bytes()), comparison)
}

fn stored_output(input: &str, stdout: Output, comparison: &Comparison) -> Output {
    let mut run = Run {
        provenance: Default::default(),
        name: "a".into(),
        input: format!("password={input}").into(),
        behaviour: Behaviour { stdout, file: None, result: None, exit: Exit::Code(0) },
        stderr: Output::default(),
        complete: true,
        trace: Trace::default(),
    };
    redaction(&[]).with_comparison(comparison.clone()).run(&mut run, &Units::default());
    run.behaviour.stdout
}

#[test]
fn a_usual_name_is_known_in_every_spelling() {
    let names = SecretNames::default();
    let usual = "password DB_PASSWORD dbPassword PGPASSWORD password2 client_secret apiKey APIKey \
                 x-api-key AWS_SECRET_ACCESS_KEY accessToken Authorization password_hash passphrase";
    for name in usual.split(' ') {
        assert_eq!(names.secrecy(name), Some(Secrecy::Usual), "{name}");
    }
    for name in "tokens max_tokens passed bypass monkey keys author sort_key token_type".split(' ')
    {
        assert_eq!(names.secrecy(name), None, "{name}");
    }
}

#[test]
fn an_ambiguous_name_needs_a_value_that_looks_like_a_credential() {
    let covers = |name, value: &str| {
        SecretNames::default().secrecy(name).is_some_and(|secrecy| secrecy.covers(value.as_bytes()))
    };
    for (name, value) in [
        ("token", "SELECT"),
        ("token", "order_items2"),
        ("token", "2024-01-15T10"),
        ("key", "customerShippingAddress"),
        ("pwd", "/home/ada2"),
        ("secret_number", "4711"),
        ("password_file", "db1.txt"),
        ("password", "${DB_PASSWORD}"),
    ] {
        assert!(!covers(name, value), "{name} {value}");
        assert!(covers(name, &made_up("", 20)), "{name}");
    }
}

#[test]
fn tokens_are_known_by_their_shape_and_names_in_code_are_not() {
    let jwt = format!("{}.{}.{}", made_up("eyJ", 20), made_up("eyJ", 20), made_up("", 20));
    let aws = made_up("AKIA", 16).to_uppercase();
    for token in [made_up("ghp_", 36), made_up("sk_live_", 24), made_up("xoxb-", 30), jwt, aws] {
        assert_eq!(shown(&format!("got {token}. Then")), "got [secret]. Then");
        assert_eq!(shown(&format!(r"a\n{token}")), r"a\n[secret]");
    }
    let [begin, end] = ["BEGIN", "END"].map(|edge| format!("-----{edge} RSA PRIVATE KEY-----"));
    let body = made_up("", 64);
    assert_eq!(
        shown(&format!("{begin}\n{body}\n{body}\n{end}")),
        format!("{begin}\n[secret]\n{end}")
    );
    assert_eq!(shown(&format!("{begin}\n{body}")), format!("{begin}\n[secret]"));
    for text in ["npm_config_registry_for_this_package_only", "task-a7Kq2Zx9-and-so-on", &begin] {
        assert_eq!(shown(text), text);
    }
}

#[test]
fn a_value_that_is_given_to_a_usual_name_is_found_in_any_notation() {
    for form in [
        r#"{"user": "ada", "password": "@@"}"#,
        r#""{\"password\":\"@@\"}""#,
        "Account[password=@@, user=ada]",
        "db:\n  password: @@\n",
        "Server=db;Pwd=@@;User=ada",
        "postgres://ada:@@@db/shop",
        "https://host/?api_key=@@&page=2",
        "Authorization: Basic @@",
        "<password>@@</password>",
        "user;Password\r\nada;\"@@\"\r\n",
        "curl -u ada:@@ host",
        "env API_TOKEN=@@ prog --password @@",
    ] {
        assert_eq!(shown(&form.replacen("@@", "hunter22", 2)), form.replacen("@@", "[secret]", 2));
    }
    for text in [
        "password: must be longer",
        "password = getpass()",
        "--password PASSWORD",
        "http://a:8080/@b",
    ] {
        assert_eq!(shown(text), text);
    }
}

#[test]
fn a_trivial_environment_variable_is_no_secret() {
    let variables = [
        ("TOKENIZERS_PARALLELISM", "false"),
        ("USE_PASSWORD", "true"),
        ("MAX_TOKEN", "4096"),
        ("SSH_AUTH_SOCK", "/tmp/ssh-a7Kq2Zx9/agent.1"),
        ("OLD_PWD", "/home/ada"),
        ("DB_PASS", "opensesame"),
        ("DATABASE_URL", "postgres://ada:letmein@db"),
    ];
    let redaction = redaction(&[]).with_environment(variables.map(|(a, b)| (a.into(), b.into())));
    let trivial = Vec::from_iter(variables[..5].iter().map(|(_, value)| *value)).join(" ");
    assert_eq!(redaction.text(&trivial), trivial);
    assert_eq!(redaction.text("opensesame, letmein"), "[secret], [secret]");
}

#[test]
fn a_name_can_be_added_and_a_usual_one_kept() {
    let text = format!("pin=4815 password=hunter22 {}", made_up("ghp_", 36));
    assert_eq!(
        redaction(&["pin", "!password"]).text(&text),
        "pin=[secret] password=hunter22 [secret]"
    );
    assert_eq!(redaction(&["!*"]).text(&text), text);
}

#[test]
fn a_command_loses_its_secrets_and_keeps_its_placeholders() {
    let masked = |words: &[&str]| {
        let words = Vec::from_iter(words.iter().map(OsString::from));
        redaction(&[]).command(&words).join(OsStr::new(" ")).into_string().unwrap()
    };
    assert_eq!(
        masked(&["env", "API_KEY=a b;c", "p", "--password", "open sesame", "--token=abcdef"]),
        "env API_KEY=[secret] p --password [secret] --token=[secret]"
    );
    assert_eq!(masked(&["mysql", "-popensesame"]), "mysql -p[secret]");
    let plain =
        ["p", "--password", "{password}", "--key", "name", "--password-file", "pw.txt", "{}"];
    assert_eq!(masked(&plain), plain.join(" "));
}

#[test]
fn outputs_that_differ_only_in_their_secrets_differ() {
    for comparison in [Comparison::default(), Comparison::new(&["at .*".into()], 0.5).unwrap()] {
        let [a, b] =
            ["hunter22", "hunter23"].map(|word| stored(word, &format!("is {word}\n"), &comparison));
        assert!(!a.text().contains("hunter"));
        assert!(!comparison.same_output(&a, &b));
        assert!(!comparison.same_output(&a, &Output::of(b"is hunter23\n")));
        assert!(comparison.same_output(&a, &Output::of(b"is hunter22\n")));
    }
}

#[test]
fn a_secret_that_is_scrubbed_makes_no_difference() {
    let comparison = Comparison::new(&[r"id [a-z]+\d+".into()], 0.0).unwrap();
    let [a, b] =
        ["hunter22", "hunter23"].map(|word| stored(word, &format!("id {word}: 1"), &comparison));
    assert!(!a.text().contains("hunter"));
    assert!(comparison.same_output(&a, &b) && comparison.same_output(&a, &Output::of(b"id x1: 1")));
    assert!(!comparison.same_output(&a, &Output::of(b"id x1: 2")));
}

#[test]
fn a_secret_at_the_edge_of_a_cut_output_is_masked_and_the_digest_stays() {
    let text = format!("{} hunter22 and more", "x".repeat(Output::LIMIT - 7));
    let cut = Output::of(text.as_bytes()).abridged();
    let output = stored_output("hunter22", cut, &Comparison::default());
    assert!(output.is_cut() && !output.text().contains("hunt"));
    assert_eq!(output.digest, Digest::of(text.as_bytes()));
}

#[test]
fn a_masked_number_leaves_json_valid_and_a_tag_never_changes() {
    let input = br#"{"password":481516,"n":1}"#;
    let masked = redaction(&[]).input(input);
    assert_eq!(masked.as_bstr(), r#"{"password":"[secret=rbgjmym]","n":1}"#);
    assert_eq!(*mask::revealed(&masked, &[input]), *input);
}

fn texts() -> impl Strategy<Value = String> {
    let marks =
        "password Token -u --secret = : :// @ \" ' \\ , ( [ ] < > </ [secret [secret] é \n 1234";
    let pieces = marks.split(' ').map(str::to_owned).chain([" ".into(), made_up("ghp_", 30)]);
    let pieces = prop::sample::select(Vec::from_iter(pieces));
    prop::collection::vec(pieces, 0..16).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 2000, ..Default::default() })]

    #[test]
    fn any_text_comes_back_from_its_masks(text in texts()) {
        let masked = Redaction::standard().input(text.as_bytes());
        let revealed = mask::revealed(&masked, &[text.as_bytes()]);
        prop_assert_eq!(revealed.as_bstr(), text.as_bytes().as_bstr());
    }

    #[test]
    fn masked_source_keeps_its_lines_and_columns(source in texts()) {
        let (path, qualifier, functions, sites, constants) = Default::default();
        let id = UnitId(Digest::default());
        let unit = Arc::new(Unit { id, path, qualifier, source, functions, sites, constants });
        let masked = redaction(&[]).unit(Arc::clone(&unit));
        let widths = |unit: &Unit| Vec::from_iter(unit.source.lines().map(|line| line.chars().count()));
        prop_assert_eq!(widths(&masked), widths(&unit));
    }
}
