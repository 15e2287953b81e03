use proptest::prelude::*;

use super::*;
use crate::{Behaviour, Comparison, Digest, Trace};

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

fn run_of(input: &str, stdout: Output, exit: Exit) -> Run {
    Run {
        provenance: Default::default(),
        aliases: Vec::new(),
        is_split: false,
        name: "a".into(),
        input: format!("password={input}").into(),
        behaviour: Behaviour { stdout, file: None, result: None, exit },
        stderr: Output::default(),
        complete: true,
        trace: Trace::default(),
    }
}

fn stored_output(input: &str, stdout: Output, comparison: &Comparison) -> Output {
    let mut run = run_of(input, stdout, Exit::Code(0));
    redaction(&[]).with_scrub(comparison.scrub_patterns()).run(&mut run, &Units::default());
    run.behaviour.stdout
}

#[test]
fn the_hash_of_a_password_is_masked_under_any_name_and_when_it_is_cut() {
    let starts = [
        "$argon2id$v=19$m=65536,t=3,p=4$",
        "$2b$12$",
        "pbkdf2_sha256$870000$",
        "scrypt:32768:8:1$",
    ];
    for hash in starts.map(|start| made_up(start, 40)) {
        assert_eq!(shown(&format!("fgpt={hash},next")), "fgpt=[secret],next");
        assert_eq!(shown(&hash[..32]), "[secret]");
    }
    for text in ["costs $5$ or $6$ for each of these long things", "startswith('$argon2id$')"] {
        assert_eq!(shown(text), text);
    }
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
fn a_value_that_stands_apart_from_its_name_is_found() {
    for form in [
        "{\"password\":\r\n  \"@@\"}",
        r#"{"passwords": ["@@", "@@"], "users": ["ada1234"]}"#,
        r#""{\"api_keys\": [\"@@\", \"@@\"]}""#,
        "passwords:\n  - @@\n  - '@@'\nusers:\n  - ada1234\n",
        r#"{"password": {"type": "text", "value": "@@"}, "user": {"value": "ada1234"}}"#,
        "password:\n  value: @@\nuser:\n  value: ada1234\n",
        r#"[{"name":"DB_PASSWORD","value":"@@"},{"name":"DB_USER","value":"ada1234"}]"#,
        r#"{"Value": "@@", "Type": "SecureString", "Name": "/prod/db/password"}"#,
        "env:\n- name: DB_PASSWORD\n  value: @@\n- name: DB_USER\n  value: ada1234\n",
        "Setting(name='password', value='@@')",
        r#"<add key="password" value="@@"/><add key="user" value="ada1234"/>"#,
        "<name>db.password</name>\n<value>@@</value>",
        "db:\n  password: |\n    @@\n  user: ada1234\n",
        "- password: >-\n    @@\n  user: ada1234\n",
        "machine db login ada password @@\ndefault\n  login bo\n  password @@\n",
        "SSHPASS=@@",
    ] {
        assert_eq!(shown(&form.replace("@@", "hunter22")), form.replace("@@", "[secret]"));
    }
}

#[test]
fn a_password_may_look_a_little_like_a_path_or_a_placeholder() {
    for password in ["/Hunter-22", "[Hunter22]", "<Hunter22>", ",hunter"] {
        assert_eq!(
            shown(&format!(r#"{{"password": "{password}"}}"#)),
            r#"{"password": "[secret]"}"#
        );
    }
    assert_eq!(shown("postgres://ada:hunter2/2@db/shop"), "postgres://ada:[secret]@db/shop");
}

#[test]
fn ordinary_data_near_the_name_of_a_secret_is_kept() {
    for text in [
        r#"{"password": ["This field is required.", "too_short"]}"#,
        r#"{"password": {"type": "string", "minLength": 1000}}"#,
        r#"{"name": "TOKEN", "value": "SELECT"}"#,
        r#"{"name": "Forgot password", "value": "clicked"}"#,
        r#"{"name": "password", "size": 8}, {"value": "shipping"}"#,
        r#"{"password": "/run/secrets/Db1", "api_key": "/data01", "secret": "[REDACTED]"}"#,
        r#"{"password": "<YourPassword1>", "api_key": "{Column1}"}"#,
        "password:\n  \"minimum\": 1000\n",
        "passwords:\n  - user: ada1234\n",
        "password: |\nuser: ada1234\n",
        "login failed password incorrect",
        "machine learning password cracking",
        "http://host:${PORT1}/a@b https://[fe80::a1]/a@b http://host:8080/u1@b",
    ] {
        assert_eq!(shown(text), text);
    }
}

fn knowing(password: &str) -> Redaction {
    redaction(&[]).with_environment([("DB_PASSWORD".into(), password.into())])
}

#[test]
fn a_known_secret_is_found_behind_any_escapes() {
    let redaction = knowing("h\"ö'r\\s/e 😀<");
    for printed in [
        r#"h\"ö'r\\s/e 😀<"#,
        r#"h\"\u00f6'r\\s\/e \uD83D\uDE00\u003c"#,
        r#"h\\\"\\u00f6'r\\\\s/e \\ud83d\\ude00<"#,
        r#"h"\xf6\'r\\s/e \U0001f600<"#,
        r#"h"\xc3\xb6\'r\\s/e \xf0\x9f\x98\x80<"#,
        r#"h\"\303\266'r\\s/e \u{1f600}<"#,
        "h%22%C3%B6%27r%5Cs/e%20%F0%9F%98%80%3C",
        "h%22%c3%b6%27r%5cs%2fe+%f0%9f%98%80%3c",
        r"h&quot;&#246;&#x27;r\s/e 😀&lt;",
        r#"h""ö'r\s/e 😀<"#,
    ] {
        assert_eq!(
            redaction.text(&format!(r"a\n%20 {printed} b\t")),
            r"a\n%20 [secret] b\t",
            "{printed}"
        );
    }
    assert_eq!(knowing("sesame").text(r"a\nsesame b%20sesame"), r"a\n[secret] b%20[secret]");
}

#[test]
fn a_secret_that_was_found_with_escapes_is_known_without_them() {
    assert_eq!(
        shown(r#"{"password": "h\u00f6rse"} hörse"#),
        r#"{"password": "[secret]"} [secret]"#
    );
    assert_eq!(shown("db://ada:p%40ss1@db p@ss1"), "db://ada:[secret]@db [secret]");
}

#[test]
fn an_output_that_is_cut_within_an_escape_loses_the_start_of_the_secret() {
    let text = format!(r"{} hunter\u00f6 and more", "x".repeat(Output::LIMIT - 11));
    let output =
        stored_output("hunterö", Output::of(text.as_bytes()).abridged(), &Comparison::default());
    assert!(output.is_cut() && !output.text().contains("hunt"));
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
    assert_eq!(
        masked(&["sshpass", "-p", "sesame", "ssh", "-p", "2222"]),
        "sshpass -p [secret] ssh -p 2222"
    );
    assert_eq!(masked(&["sshpass", "-psesame", "ssh", "-p2222"]), "sshpass -p[secret] ssh -p2222");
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
    assert_eq!(*crate::revealed(&masked, &[input]), *input);
}

fn texts() -> impl Strategy<Value = String> {
    let marks = "password Token -u --secret = : :// @ \" ' \\ , ( [ ] < > </ [secret [secret] \
                 é \n 1234 { } | - name value machine login % %22 \\u \\x &# ; + /";
    let pieces = marks.split(' ').map(str::to_owned).chain([" ".into(), made_up("ghp_", 30)]);
    let pieces = prop::sample::select(Vec::from_iter(pieces));
    prop::collection::vec(pieces, 0..16).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(2000))]

    #[test]
    fn any_text_comes_back_from_its_masks(text in texts()) {
        let masked = Redaction::standard().input(text.as_bytes());
        let revealed = crate::revealed(&masked, &[text.as_bytes()]);
        prop_assert_eq!(revealed.as_bstr(), text.as_bytes().as_bstr());
    }

    #[test]
    fn any_secret_is_masked_however_its_characters_are_escaped(
        middle in "[ -~é€😀]{1,8}",
        around in texts(),
    ) {
        let secret = format!("Zq{middle}horse");
        // Encoders differ in what else they leave, but all leave letters, digits and `-._`.
        let is_kept = |letter: &char| letter.is_ascii_alphanumeric() || "-._".contains(*letter);
        let kept = |code: u16| char::from_u32(code.into()).filter(is_kept).map(String::from);
        let json = |unit: u16| kept(unit).unwrap_or_else(|| format!("\\u{unit:04x}"));
        let url = |byte: u8| kept(byte.into()).unwrap_or_else(|| format!("%{byte:02X}"));
        let in_json = String::from_iter(secret.encode_utf16().map(json));
        let in_url = String::from_iter(secret.bytes().map(url));
        let (redaction, bytes) = (knowing(&secret), secret.as_bytes().escape_ascii().to_string());
        for printed in [in_json, in_url, bytes, secret.escape_default().to_string()] {
            let text = format!("{around} \n {printed}");
            prop_assert!(redaction.text(&text).ends_with("[secret]"), "{}", text);
        }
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

#[test]
fn a_secret_in_a_test_s_name_is_masked_in_its_aliases_and_in_the_name_of_its_first_attempt() {
    let alias = |name: &str| crate::TestAlias { class: "Door".into(), name: name.into() };
    let mut run = Run {
        provenance: Provenance::Repeated(crate::Repetition::Attempt, "opens[hunter2x]".into()),
        aliases: ["opens(String)[1]", "[1] hunter2x", "hunter2x opens it"].map(alias).into(),
        name: "opens[hunter2x]#2".into(),
        ..run_of("hunter2x", Output::default(), Exit::Test(crate::TestOutcome::Passed))
    };
    redaction(&[]).run(&mut run, &Units::default());
    let mask = mask::tagged(b"hunter2x", false);
    let masked = ["opens(String)[1]", &format!("[1] {mask}"), &format!("{mask} opens it")];
    assert_eq!(run.aliases, masked.map(alias));
    assert_eq!(run.name, format!("opens[{mask}]#2"));
    assert_eq!(run.provenance.case(), run.name.strip_suffix("#2"));
}
