//! Secrets, and `--redact`.

use std::fs;

use runsayer_record::Program;
use runsayer_store::{Recording, Store};
use runsayer_test_support::files_below;

use crate::support::{Project, Ran};

const SECRETS: [(&str, &str); 3] =
    [("WORD", "hunter-two"), ("TICKET", "tok-9f8e7d"), ("NUMBER", "48151623")];

fn run(project: &Project, arguments: &str) -> Ran {
    Ran::of(project.command(arguments).envs(SECRETS))
}

fn with_users(project: Project) -> Project {
    ["ada", "bo", "cy"].into_iter().for_each(|user| project.write(&format!("cases/{user}"), user));
    project
}

/// All that the store has of its latest runs, as text.
fn stored(project: &Project) -> String {
    let store = Store::open(&project.path(".runsayer")).unwrap();
    let entries = store.entries().unwrap();
    let units = store.units(&entries).unwrap();
    let runs = entries.iter().map(|entry| store.packed(entry).unwrap().unpack(&units).unwrap());
    let twins = store.twins(&entries, &units).into_iter().flatten();
    let mut all = format!("{units:?}");
    for run in runs.chain(twins) {
        let outputs = [&run.behaviour.stdout, run.behaviour.output(), &run.stderr];
        all += &format!("{run:?} {}", String::from_utf8_lossy(&run.input));
        all.extend(outputs.map(|output| output.text()));
    }
    for entry in &entries {
        all += &store.recording(entry.recording).map(program).unwrap();
    }
    let files = files_below(&project.path(".runsayer")).into_iter();
    all.extend(files.map(|file| String::from_utf8_lossy(&fs::read(file).unwrap()).into_owned()));
    all
}

fn program(recording: Recording) -> String {
    format!("{:?}", serde_json::from_str::<Program>(&recording.program).unwrap())
}

/// Which of the secrets are anywhere in the store.
fn leaked(project: &Project) -> Vec<&'static str> {
    let all = stored(project);
    SECRETS.iter().filter(|(_, value)| all.contains(value)).map(|(name, _)| *name).collect()
}

#[track_caller]
fn assert_lacks(text: &str, secrets: &[&str]) {
    for secret in secrets {
        let around = |at: usize| text.get(at.saturating_sub(200)..at + secret.len());
        assert_eq!(text.find(secret).map(around), None, "{secret}");
    }
}

/// Put together here, so that no scanner finds a token in this file.
fn made_up_token() -> String {
    format!("gh{}_{}", 'p', "a7Kq2Zx9m".repeat(4))
}

#[test]
#[ignore = "needs a JDK and clang; run scripts/test"]
fn named_values_and_their_copies_stay_out_in_every_language() {
    let java = Project::jvm("handles_secrets");
    java.javac("Login.java");
    let python = Project::python("handles_secrets");
    for (project, command) in [(python, "python3 login.py"), (java, "java -cp classes Login")] {
        let project = with_users(project);
        run(&project, &format!("record --redact '!*' --inputs cases -- {command}")).exited(0);
        assert_eq!(leaked(&project), ["WORD", "TICKET", "NUMBER"]);
        run(&project, &format!("record --inputs cases -- {command}")).exited(0);
        assert_eq!(leaked(&project), ["NUMBER"], "{command}");
        project.write("runsayer.toml", "redact = ['PIN', '!*']");
        let names = "Password,*_token";
        run(&project, &format!("record --redact {names} --inputs cases -- {command}")).exited(0);
        assert_eq!(leaked(&project), [""; 0], "{command}");
        project.ok("show ada").printed("login(user=\"ada\"");
    }
}

#[test]
fn an_oracle_brings_its_redaction_and_never_lifts_the_users() {
    let project = with_users(Project::python("handles_secrets"));
    let rest = "--inputs cases -- python3 login.py";
    run(&project, &format!("record --redact password,pin,api_token {rest}")).exited(0);
    project.ok("label ada pass");
    project.ok("label bo fail");
    project.ok("learn");
    run(&project, &format!("judge --force {rest}")).printed("3 runs");
    assert_eq!(leaked(&project), [""; 0]);
    run(&project, &format!("judge --redact user {rest}")).exited(2).said("learn again");
    let misspelt = run(&project, &format!("record --redact PIN,pasword {rest}"));
    assert!(!misspelt.said("nothing named \"pasword\"").stderr.contains("PIN"));
    run(&project, &format!("record --redact self.pin {rest}")).exited(2).said("bare name");
}

#[test]
fn a_printed_secret_reaches_no_file_and_is_still_compared() {
    let (project, token) = (with_users(Project::empty()), made_up_token());
    project.write("vault", "opensesame\n");
    project.write(
        "app.py",
        format!(
            r#"import os, sys
FALLBACK_PASSWORD = "letmein99"
def get_password():
    return open("vault").read().strip()
def connect(user, password):
    return len(password)
def line(user, word):
    if user == "bo" and word != FALLBACK_PASSWORD:
        word = get_password() + "!"
    print("sending", word, "{token}", file=sys.stderr)
    return user + " has " + word + " and " + os.environ["SHOP_API_KEY"]
connect("root", "swordfish")
print(line(sys.stdin.read(), get_password()))
"#
        ),
    );
    project.write("ref.sh", "echo \"$(cat) has opensesame and $SHOP_API_KEY\"\n");
    let run =
        |arguments: &str| Ran::of(project.command(arguments).env("SHOP_API_KEY", "plainwords"));
    run("record --inputs cases -- python3 app.py").exited(0);
    run(&format!("label --reference 'sh ref.sh --password \"trust no1\"' --note {token}"))
        .exited(0);
    assert_eq!(project.labels(), "ada=pass bo=fail cy=pass");
    run("learn --out oracle.toml --fact 'command:true --password trustno2'").exited(0);
    run("judge --junit judge.xml --markdown judge.md");
    run("report --out report.html").exited(0);
    run("label --export labels.csv").exited(0);
    let diff = "diff --base-command 'sh ref.sh' --black-box --inputs cases --markdown diff.md";
    let diff = run(&format!("{diff} -- python3 app.py")).exited(1).printed("1 of 3").stdout;
    let files = ["oracle.toml", "judge.xml", "judge.md", "report.html", "labels.csv"];
    let all = files.map(|file| project.read(file)).concat() + &run("show bo").exited(0).stdout;
    let secrets = ["letmein99", "plainwords", "swordfish", "trust no1", "trustno2", &token];
    assert_lacks(&(all.clone() + &diff + &project.read("diff.md")), &secrets);
    assert_lacks(&all, &["opensesame"]);
}

#[test]
fn a_column_of_passwords_is_read_from_its_file_again_or_not_at_all() {
    let project = Project::empty();
    let door = "def opens(user, password):\n    return {'user': user, 'key': password[:LIMIT]}\n";
    project.write("door.py", door.replace("LIMIT", "10"));
    project.write("right.py", door.replace("LIMIT", "99"));
    let users = "user,password\nada,hunter-two\nbo,hunter-three\ncy,hunter-six\n";
    project.write("users.csv", users);
    project.ok("record --inputs users.csv --id user --call door:opens");
    assert_lacks(&stored(&project), &["hunter-two", "hunter-three", "hunter-six"]);
    project.ok("label --reference right:opens");
    assert_eq!(project.labels(), "ada=pass bo=fail cy=pass");
    project.ok("label --check 'grep -q hunter-t {out}'");
    assert_eq!(project.labels(), "ada=pass bo=pass cy=fail");
    project.write("users.csv", users.replace("hunter", "fisher"));
    project.run("label --reference right:opens").exited(2).said("users.csv no longer has it");
}

#[test]
fn the_length_and_an_encoding_of_a_password_stay_out() {
    let project = with_users(Project::empty());
    project.write(
        "app.py",
        "import os\ndef check(password):\n    size = len(password) + 7770000\n    \
         coded = password.encode().hex()\n    other = 1234567\ncheck(os.environ['WORD'])\n",
    );
    run(&project, "record --inputs cases -- python3 app.py").exited(0);
    let all = stored(&project);
    assert_lacks(&all, &["7770010", "68756e746572"]);
    assert!(all.contains("Int(1234567)"));
}

#[test]
#[ignore = "slow; run scripts/test"]
fn inputs_are_made_from_masked_ones_and_can_be_labelled_again() {
    let project = Project::empty();
    let rows = (1..=6).map(|row| format!("{},hunter-{row}\n", 9 * row));
    project.write("rows.csv", format!("n,password\n{}", String::from_iter(rows)));
    project.write("fee.py", "def fee(n, password):\n    return n if n < 30 else 0\n");
    project.write("right.py", "def fee(n, password):\n    return n\n");
    project.ok("record --inputs rows.csv --call fee:fee");
    project.ok("label --reference right:fee");
    project.ok("refine --reference right:fee --budget 4");
    assert!(project.labels().contains("refined/"));
    assert_lacks(&stored(&project), &["hunter-"]);
    assert_lacks(&project.ok("label --reference right:fee").stderr, &["secret"]);
}

#[test]
fn a_checker_is_never_shown_a_mask() {
    let project = with_users(Project::empty());
    project.write("token", made_up_token());
    project.ok("record --black-box --inputs cases -- cat token");
    assert_lacks(&stored(&project), &[&made_up_token()]);
    project.run("label --check 'cmp token {out}'").exited(2).said("the output had a secret");
}

#[test]
fn a_command_is_run_again_with_its_secret_or_not_at_all() {
    let project = with_users(Project::empty());
    let app = "import sys\ndef greet(words, user):\n    return user, len(words[2]) == 10\n\
               print(greet(sys.argv, sys.stdin.read().replace('b', 'p')))\n";
    project.write("app.py", app);
    let record = "record --inputs cases -- python3 app.py --password hunter-two";
    run(&project, record).exited(0);
    assert_eq!(leaked(&project), [""; 0]);
    for label in ["ada pass", "bo fail", "cy pass"] {
        project.ok(&format!("label {label}"));
    }
    project.ok("learn");
    project.edit("app.py", "'p'", "'b'");
    project.run("check-fix").exited(2).said("[secret:$WORD]").said("set that environment variable");
    let with_variable = run(&project, "check-fix");
    project.write("runsayer.toml", "command = ['python3', 'app.py', '--password', 'hunter-two']");
    for ran in [with_variable, project.run("check-fix")] {
        assert_lacks(&ran.exited(0).stdout, &["ada", "hunter-two"]);
    }
}

#[test]
#[ignore = "needs Python packages; run scripts/test"]
fn tests_with_passwords_in_their_names_stay_apart() {
    let project = Project::empty();
    project.write("door.py", "def opens(password):\n    return password.endswith('two')\n");
    project.write(
        "test_door.py",
        "import door, pytest\n@pytest.mark.parametrize('word', ['hunter-two', 'hunter-six'])\n\
         def test_opens(word):\n    assert door.opens(word)\n",
    );
    project.ok("record -- python3 -m pytest");
    assert_lacks(&stored(&project), &["hunter-two", "hunter-six"]);
    let labels = project.labels();
    assert!(labels.contains("]]=pass") && labels.contains("]]=fail"), "{labels}");
}

#[test]
fn imported_rows_lose_their_secrets() {
    let project = Project::empty();
    project.write("log.csv", format!("password,output\nhunter-two,got {}\n", made_up_token()));
    project.ok("import log.csv");
    assert_lacks(&stored(&project), &["hunter-two", &made_up_token()]);
}

#[test]
fn the_tokens_of_a_parser_are_no_secrets() {
    let project = with_users(Project::empty());
    project.write(
        "lexer.py",
        "def scan(token, key, pwd, max_tokens):\n    return token\n\
         def login(password):\n    return password is None\nlogin(None)\n\
         scan('order_items2', 'shipping', '/home/ada', 4096)\n",
    );
    project.ok("record --inputs cases -- python3 lexer.py");
    project
        .ok("show ada")
        .printed("login(password=null) -> true")
        .printed(r#"scan(token="order_items2", key="shipping", pwd="/home/ada", max_tokens=4096"#);
}

#[test]
fn an_imported_row_loses_the_copies_of_a_secret_that_is_left_out() {
    let project = Project::empty();
    project
        .write("log.csv", "id,input,output,password\n1,as hunter-two,got hunter-two,hunter-two\n");
    project.ok("import log.csv");
    let left_out = r#""passwords":["hunter-6"],"env":{"api_key":"hunter-7"}"#;
    let row = format!(r#"{{"id":2,"input":1,"output":"hunter-6 hunter-7",{left_out}}}"#);
    project.write("log.jsonl", row);
    project.ok("import log.jsonl");
    assert_lacks(&stored(&project), &["hunter-"]);
    project.ok("show 1").printed("got [secret:");
}

#[test]
fn a_message_about_a_cell_quotes_no_secret() {
    let project = Project::empty();
    project.write(
        "door.py",
        "def opens(user, password): return 1\ndef pays(user, pin: int): return 1\n",
    );
    let record = |rows: &str, rest: &str| {
        project.write("rows.csv", rows);
        let ran = project.run(&format!("record --inputs rows.csv {rest}"));
        assert_lacks(&ran.stderr, &["hunter"]);
        ran
    };
    record("user,password\nada,123456\nbo,654321\ncy,hunter\n", "--call door:opens")
        .exited(2)
        .said(r#"line 4: "[secret]" in column "password""#);
    record("user,pin\nada,hunter\n", "--redact pin --call door:pays").exited(2).said("[secret]");
    record("user,pin\nada,db://a:hunter2@db\n", "--call door:pays").exited(2).said("a:[secret]@db");
    project.write("log.csv", "input,output,exit\na,b,password=hunter2\n");
    project.run("import log.csv").exited(2).said("password=[secret]");
}

#[test]
fn a_message_that_quotes_a_program_quotes_no_secret() {
    let project = Project::empty();
    project.write("rows.jsonl", "{\"password\": \"hunter-two\", \"pin\": \"hunter-six\"}\n");
    project.write("fails.sh", "echo \"cannot read $(cut -d'\"' -f4,8)\" >&2; exit 3\n");
    project.write("checks.sh", "echo \"cannot read $(cut -d'\"' -f4,8 \"$1\")\" >&2; exit 3\n");
    let untraced = project.run("record --redact pin --inputs rows.jsonl -- sh fails.sh");
    assert_lacks(&untraced.said("cannot read [secret]").stderr, &["hunter"]);
    project.ok("record --redact pin --black-box --inputs rows.jsonl -- echo fine");
    for helper in ["--reference 'sh fails.sh'", "--check 'sh checks.sh {}'"] {
        let ran = project.run(&format!("label {helper}"));
        assert_lacks(&ran.said("cannot read [secret]").stderr, &["hunter"]);
    }
}

#[test]
#[ignore = "needs Python packages; run scripts/test"]
fn a_secret_stays_out_of_a_tests_name_and_an_output_that_escape_it() {
    let project = Project::empty();
    project.write("door.py", "def opens(password):\n    return True\n");
    project.write(
        "test_door.py",
        "import door, json, pytest\n@pytest.mark.parametrize('word', ['hunter-zwölf'])\n\
         def test_opens(word):\n    text = json.dumps([word])\n    \
         print(text, word.encode())\n    assert door.opens(word)\n",
    );
    project.ok("record -- python3 -m pytest");
    assert_lacks(&(stored(&project) + &project.labels()), &["hunter-"]);
}

#[test]
fn the_value_of_a_record_that_is_named_for_a_secret_stays_out_of_the_trace() {
    let project = with_users(Project::empty());
    project.write(
        "app.py",
        "import os\ndef apply(setting):\n    return len(setting)\n\
         apply(dict(name='DB_PASSWORD', value=os.environ['WORD']))\n",
    );
    run(&project, "record --inputs cases -- python3 app.py").exited(0);
    assert_eq!(leaked(&project), [""; 0]);
}

#[test]
fn neither_a_labellers_command_nor_the_log_gives_a_secret_away() {
    let project = Project::recorded_shop();
    project.ok("label 10 fail");
    project.write("trusted.sh", "exec python3 price.py $3");
    let refine =
        "-vv refine --unconfined --reference 'sh trusted.sh --password hunter-two {}' --budget 2";
    let record = "-vv record --inputs cases -- python3 price.py {} --password hunter-two";
    for command in [refine, record] {
        assert_lacks(&project.ok(command).said("DEBUG").stderr, &["hunter-two"]);
    }
    assert_lacks(&project.ok("label --export -").printed("trusted.sh").stdout, &["hunter-two"]);
    assert_lacks(&stored(&project), &["hunter-two"]);
}
