//! `--each request`, and the replay of HAR files.

use std::io::{ErrorKind, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::thread::{scope, sleep};
use std::time::{Duration, Instant};

use runsayer_store::Store;
use runsayer_test_support::pythons;
use serde_json::{Value, json};

use crate::support::{Project, Ran, names};

const SERVER: &str = "python3 shop.py 0";
const COOKIE: &str = "5f2c9a7be41d80c36e7fa912";
const ORDER: &str = "0b9c1f0e-6a53-4c0e-9d1a-7e2b3c4d5e6f";

struct RequestRun {
    name: String,
    input: Value,
    result: Value,
    /// With its trace.
    whole: String,
}

/// In the order in which they were recorded.
fn runs(project: &Project) -> Vec<RequestRun> {
    let store = Store::open(&project.path(".runsayer")).unwrap();
    let mut entries = store.entries().unwrap();
    entries.sort_by_key(|entry| entry.id);
    let units = store.units(&entries).unwrap();
    let read = |entry| {
        let run = store.run(entry, &units).unwrap();
        let (input, result) = (String::from_utf8_lossy(&run.input), run.behaviour.output().text());
        RequestRun {
            whole: format!("{run:?} {input} {result} {}", run.stderr.text()),
            input: serde_json::from_str(&input).unwrap(),
            result: serde_json::from_str(&result).unwrap_or_default(),
            name: run.name,
        }
    };
    entries.iter().map(read).collect()
}

/// What `prices.total` was given in a run.
fn quantities(project: &Project, run: &RequestRun) -> Value {
    let shown = project.json(&format!("show '{}'", run.name));
    let calls = shown["calls"].as_array().unwrap().iter();
    let totals = calls.filter(|call| call["callee"].as_str().unwrap().ends_with("total"));
    totals.map(|call| call["args"][0].clone()).collect()
}

fn wait_until(is_done: impl Fn() -> bool) {
    let began = Instant::now();
    while !is_done() {
        assert!(began.elapsed() < Duration::from_secs(60), "it never happened");
        sleep(Duration::from_millis(20));
    }
}

/// A recording of the shop, which waits for requests.
struct LiveSession<'p> {
    project: &'p Project,
    recorder: Child,
}

impl<'p> LiveSession<'p> {
    fn start(project: &'p Project) -> Self {
        Self::of(project, &mut project.command(&format!("record --each request -- {SERVER}")))
    }

    fn of(project: &'p Project, command: &mut Command) -> Self {
        let command = command.process_group(0).stdout(Stdio::null()).stderr(Stdio::null());
        let session = Self { project, recorder: command.spawn().unwrap() };
        wait_until(|| project.path("port").exists());
        session
    }

    /// `request` is the method and the path.
    fn send(&self, request: &str, headers: &str, body: &str) -> String {
        let address = format!("127.0.0.1:{}", self.project.read("port"));
        let (mut server, length) = (TcpStream::connect(&address).unwrap(), body.len());
        let head = format!("{request} HTTP/1.0\r\nHost: {address}\r\nContent-Length: {length}");
        server.write_all(format!("{head}\r\n{headers}\r\n{body}").as_bytes()).unwrap();
        let mut response = Vec::new();
        server.read_to_end(&mut response).unwrap();
        String::from_utf8_lossy(&response).into_owned()
    }

    /// As a terminal does, to the whole group.
    fn press_ctrl_c(mut self) {
        let interrupt = format!("kill -s INT -- -{}", self.recorder.id());
        assert!(Command::new("sh").args(["-c", &interrupt]).status().unwrap().success());
        assert_eq!(self.recorder.wait().unwrap().code(), Some(0));
    }
}

impl Drop for LiveSession<'_> {
    fn drop(&mut self) {
        let _ = self.recorder.kill();
        let _ = self.recorder.wait();
    }
}

#[test]
fn each_request_to_a_live_server_is_a_run_without_its_credentials() {
    let project = Project::python("web_shop");
    let session = LiveSession::start(&project);
    let response = session.send("POST /login", "", r#"{"user": "ada", "password": "hunter-two"}"#);
    let cookie = &response.split_once("sid=").unwrap().1[..COOKIE.len()];
    let headers = format!("Cookie: sid={cookie}\r\nAuthorization: Bearer opensesame\r\n");
    assert!(session.send("POST /orders", &headers, r#"{"qty": 3}"#).contains("201 Created"));
    for id in ["1", "2"] {
        let headers = format!("X-Request-Id: {id}\r\nAccept-Encoding: gzip\r\n");
        session.send("PUT /nothing?a=%20", &headers, "unread");
    }
    assert!(session.send("GET /price/x", "", "").contains("500 "));
    scope(|threads| {
        for quantity in ["4", "12"] {
            let session = &session;
            threads.spawn(move || session.send(&format!("GET /together/{quantity}"), "", ""));
        }
    });
    session.press_ctrl_c();

    let runs = runs(&project);
    let [login, order, first, second, error, together @ ..] = &runs[..] else { panic!() };
    assert_eq!(login.result, json!({"status": 200, "body": {"user": "ada"}}));
    assert_eq!(order.input["headers"]["cookie"], "sid=[secret]");
    assert_eq!(order.input["body"], json!({"qty": 3}));
    assert!(order.result["body"]["url"].as_str().unwrap().starts_with("{origin}/orders/"));
    let input = json!({
        "method": "PUT", "path": "/nothing", "query": "a=%20",
        "headers": {"content-type": "text/plain"}, "body": "unread",
    });
    assert_eq!((&first.input, &first.result), (&input, &json!({"status": 404, "body": null})));
    assert!(first.name.starts_with("PUT /nothing "));
    assert_eq!(second.name, format!("{}#2", first.name));

    let shown = project.json(&format!("show '{}'", error.name));
    assert_eq!((&error.result, &shown["exit"]), (&json!({"status": 500}), &json!(1)));
    assert!(shown["stderr"].as_str().unwrap().contains("ValueError: invalid literal"), "{shown}");
    assert_eq!(together.len(), 2);
    for run in together {
        assert_eq!(format!("/together/{}", quantities(&project, run)[0]), run.input["path"]);
        assert_eq!(quantities(&project, run).as_array().unwrap().len(), 1);
    }
    for secret in [cookie, "hunter-two", "opensesame"] {
        assert!(runs.iter().all(|run| !run.whole.contains(secret)), "{secret}");
    }
}

fn entry(request: &str, cookie: &str, sent: Value, status: u16, answer: Value) -> Value {
    let (method, url) = request.split_once(' ').unwrap();
    let cookies =
        Vec::from_iter((!cookie.is_empty()).then(|| json!({"name": "sid", "value": cookie})));
    let data = (!sent.is_null())
        .then(|| json!({"mimeType": "application/json", "text": sent.to_string()}));
    let content = json!({"mimeType": "application/json", "text": answer.to_string()});
    json!({
        "request": {"method": method, "url": url, "cookies": cookies, "postData": data},
        "response": {"status": status, "content": content},
    })
}

fn write_har(project: &Project, entries: &[Value]) {
    project.write("traffic.har", format!("\u{feff}{}", json!({"log": {"entries": entries}})));
}

/// The shop, and what one without its bug once answered.
fn shop_with_traffic(host: &str) -> Project {
    let (project, none) = (Project::python("web_shop"), || Value::Null);
    let user = json!({"user": "ada", "password": "hunter-two"});
    let mut login = entry(&format!("POST {host}/login"), "", user, 200, json!({"user": "ada"}));
    login["response"]["headers"] =
        json!([{"name": "Set-Cookie", "value": format!("sid={COOKIE}")}]);
    let (orders, order) = (format!("POST {host}/orders"), format!("{host}/orders/{ORDER}"));
    let price = |quantity: u32, total: u32, asked: u32| {
        let answer = json!({"asked": asked, "total": total});
        entry(&format!("GET {host}/price/{quantity}"), "", none(), 200, answer)
    };
    let entries = [
        login,
        entry(&orders, "", json!({"qty": 10}), 401, json!({"error": "log in"})),
        entry(&orders, COOKIE, json!({"qty": 10}), 201, json!({"id": ORDER, "url": order})),
        entry(&format!("GET {order}"), COOKIE, none(), 200, json!({"user": "ada", "total": 900})),
        price(3, 300, 2),
        price(3, 300, 3),
        entry("GET https://ads.example/pixel", "", none(), 200, none()),
    ];
    write_har(&project, &entries);
    project.write(".gitignore", ".runsayer\nport\n");
    project
}

fn failing(project: &Project) -> Vec<String> {
    let runs = project.json("runs");
    assert!(runs.as_array().unwrap().iter().all(|run| !run["label"].is_null()), "{runs}");
    let failing = runs.as_array().unwrap().iter().filter(|run| run["label"] == "fail");
    failing.map(|run| run["run"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn a_har_file_is_replayed_with_the_servers_own_state_and_never_to_the_host_that_it_names() {
    let named = TcpListener::bind("127.0.0.1:0").unwrap();
    let host = format!("http://{}", named.local_addr().unwrap());
    let project = shop_with_traffic(&host);
    let mut record = project.command(&format!("record --inputs traffic.har -- {SERVER}"));
    let record = record.env("http_proxy", &host).env("ALL_PROXY", &host).env_remove("NO_PROXY");
    Ran::of(record.env_remove("no_proxy")).exited(0).said("1 for ads.example");

    let first = runs(&project);
    let statuses = first.iter().map(|run| run.result["status"].as_u64().unwrap());
    assert_eq!(Vec::from_iter(statuses), [200, 401, 201, 200, 200, 200]);
    assert_eq!(first[2].result["body"]["url"], format!("{{origin}}/orders/{ORDER}"));
    assert_eq!(quantities(&project, &first[2]), json!([10]));
    assert!(first.iter().all(|run| !run.whole.contains(COOKIE) && !run.whole.contains("hunter")));
    project.ok("label --reference traffic.har");
    assert_eq!(failing(&project), [first[3].name.clone()]);

    // The session and the order's id are new, and still no label goes stale.
    project.ok("record --inputs traffic.har -- python3 shop.py {port}");
    assert_eq!(failing(&project), [first[3].name.clone()]);

    write_har(
        &project,
        &[entry(&format!("GET {host}/away?{host}/"), "", Value::Null, 0, json!(0))],
    );
    project.ok(&format!("record --inputs traffic.har -- {SERVER}"));
    let away = json!({"status": 302, "headers": {"location": "{origin}/"}, "body": []});
    assert_eq!(runs(&project).pop().unwrap().result, away);
    named.set_nonblocking(true).unwrap();
    assert_eq!(named.accept().unwrap_err().kind(), ErrorKind::WouldBlock);
}

#[test]
#[ignore = "slow; run scripts/test"]
fn a_har_file_serves_diff_check_fix_judge_and_a_server_as_the_reference() {
    let (project, record) = (shop_with_traffic("https://shop.example"), "--inputs traffic.har --");
    project.write("right/shop.py", project.read("shop.py"));
    project.write("right/prices.py", project.read("prices.py").replace("> 10", ">= 10"));
    project.commit();
    project.ok(&format!("record {record} {SERVER}"));
    project.ok("label --reference 'python3 right/shop.py {port}'");
    let wrong = failing(&project);
    assert!(wrong.len() == 1 && wrong[0].starts_with("GET /orders/"), "{wrong:?}");
    project.ok("learn");
    project.run("judge").exited(1).printed(&wrong[0]);
    let verdict = |exit| project.run("check-fix --json").exited(exit).json()["verdict"].clone();
    assert_eq!(verdict(1), "rejected");
    project.ok(&format!("diff --base HEAD {record} {SERVER}"));

    project.edit("prices.py", "> 10", ">= 10");
    assert_eq!(verdict(0), "accepted");
    project.ok("check-fix --reference traffic.har");
    let diff = project.run(&format!("diff --base HEAD --json {record} {SERVER}")).exited(1).json();
    assert_eq!(names(&diff["changed"]), wrong);
    project.edit("prices.py", ">= 10", ">= 3");
    assert_eq!(verdict(1), "rejected");
    project.edit("prices.py", ">= 3", "> 10 else 95 if quantity == 10");
    project.ok("check-fix").printed("add --reference 'python3 right/shop.py {port}'");
    project.ok("label --reference traffic.har");
    project.run("check-fix").exited(1).printed("not what the reference does");
}

#[test]
#[ignore = "slow; run scripts/test"]
fn a_live_session_is_sent_again_in_its_order_unless_it_had_secrets() {
    let project = Project::python("web_shop");
    project.write(".gitignore", ".runsayer\nport\n");
    project.commit();
    let session = LiveSession::start(&project);
    for quantity in ["3", "10", "3", "12"] {
        session.send(&format!("GET /price/{quantity}"), "", "");
    }
    session.press_ctrl_c();
    for run in runs(&project) {
        let verdict = if run.name.contains("/10 ") { "fail" } else { "pass" };
        project.ok(&format!("label '{}' {verdict}", run.name));
    }
    let verdict = |exit| project.run("check-fix --json").exited(exit).json()["verdict"].clone();
    assert_eq!(verdict(1), "rejected");
    project.edit("prices.py", "> 10", ">= 10");
    assert_eq!(verdict(0), "accepted");
    let diff = project.run(&format!("diff --base HEAD --json --each request -- {SERVER}"));
    let wrong = failing(&project);
    assert_eq!(names(&diff.exited(1).json()["changed"]), wrong);

    std::fs::remove_dir_all(project.path(".runsayer")).unwrap();
    std::fs::remove_file(project.path("port")).unwrap();
    project.edit("prices.py", ">= 10", "> 10");
    let session = LiveSession::start(&project);
    session.send("GET /price/10", "", "");
    session.send("GET /price/5", &format!("Cookie: sid={COOKIE}\r\n"), "");
    session.press_ctrl_c();
    project.ok(&format!("label '{}' fail", wrong[0]));
    project.edit("prices.py", "> 10", ">= 10");
    assert_eq!(verdict(1), "unsure");
    project.run("check-fix").printed("record with a HAR file as --inputs");
}

#[test]
fn a_server_that_dies_is_started_again_and_one_that_never_listens_is_an_error() {
    let project = Project::python("web_shop");
    let get = |path: &str| entry(&format!("GET http://a{path}"), "", Value::Null, 0, Value::Null);
    write_har(&project, &["/price/1", "/die", "/price/2"].map(get));
    for options in ["", "--black-box"] {
        project.ok(&format!("record {options} --inputs traffic.har -- python3 shop.py {{port}}"));
        let runs = runs(&project);
        let shown = project.json(&format!("show '{}'", runs[1].name));
        assert_eq!((&shown["exit"], &shown["complete"]), (&json!(7), &json!(false)));
        assert_eq!(runs[2].result["body"], json!({"total": 200, "asked": 1}));
    }
    let record = |command: &str| project.run(&format!("record --inputs traffic.har -- {command}"));
    record("python3 shop.py").exited(3).said("ended before it listened").said("IndexError");
    record("python3 shop.py {}").exited(2).said("take {} and {out} out");
    project.write("traffic.har", "<html>");
    record(SERVER).exited(2).said("no whole HAR file");
}

#[test]
fn a_redirect_to_another_place_fails_and_a_live_one_keeps_its_location_without_secrets() {
    let project = Project::python("web_shop");
    let redirect = |to: &str, recorded: &str| {
        let mut entry = entry(&format!("GET http://a/away?{to}"), "", Value::Null, 302, json!([]));
        entry["response"] = json!({"status": 302, "redirectURL": recorded});
        entry
    };
    write_har(&project, &[redirect("/cart", "http://a/cart"), redirect("/home", "/orders")]);
    let recorded = project.ok(&format!("record --inputs traffic.har -- {SERVER}"));
    recorded.printed("label --reference traffic.har");
    project.ok("label --reference traffic.har");
    assert_eq!(failing(&project), [runs(&project)[1].name.clone()]);

    let project = Project::python("web_shop");
    let session = LiveSession::start(&project);
    let origin = format!("http://127.0.0.1:{}", project.read("port"));
    session.send(&format!("GET /away?{origin}/back?code={COOKIE}&page=2"), "", "");
    session.press_ctrl_c();
    let location = &runs(&project)[0].result["headers"]["location"];
    assert_eq!(location, "{origin}/back?code=[secret]&page=2");
}

#[test]
fn a_live_sessions_static_files_are_labelled_and_judged_and_a_question_has_no_routine_header() {
    let project = Project::python("web_shop");
    let mut command =
        project.command("record --each request --source prices.py -- python3 shop.py 0");
    let session = LiveSession::of(&project, &mut command);
    let paths = ["/price/3", "/price/10", "/favicon.ico"];
    for path in paths {
        session.send(&format!("GET {path}"), "User-Agent: Mozilla/5.0\r\nX-Tier: gold\r\n", "");
    }
    session.press_ctrl_c();
    let asked = project.ok("next").printed("x-tier: gold");
    assert!(!asked.stdout.contains("Mozilla"), "{}", asked.stdout);
    let runs = runs(&project);
    project.ok(&format!("show '{}'", runs[0].name)).printed("Mozilla");

    let get = |path: &str, status, answer| {
        entry(&format!("GET http://a{path}"), "", Value::Null, status, answer)
    };
    let entries = [
        get(paths[0], 200, json!({"total": 300, "asked": 1})),
        get(paths[1], 200, json!({"total": 900, "asked": 2})),
        get(paths[2], 404, Value::Null),
    ];
    write_har(&project, &entries);
    project.ok("label --reference traffic.har");
    assert_eq!(failing(&project), [runs[1].name.clone()]);
    project.ok("learn");
    let judged = project.run("judge --json").exited(1);
    assert!(!judged.stdout.contains("other-code"), "{}", judged.stdout);
}

#[test]
fn a_secret_that_only_a_trace_shows_is_masked_and_changes_no_name_or_comparison() {
    let project = Project::python("web_shop");
    let echo = "return \"200 OK\", prices.check(body_of(environ)[\"p\"])";
    project.edit("shop.py", "os._exit(7)", echo);
    let check = "def check(password):\n    return {'got': password}\n";
    project.write("prices.py", project.read("prices.py") + check);
    let (sent, answer) = (json!({"p": "opensesame"}), json!({"got": "opensesame"}));
    write_har(&project, &[entry("POST http://a/die", "", sent, 200, answer)]);
    let [traced, untraced] = ["", "--black-box"].map(|options| {
        project.ok(&format!("record {options} --inputs traffic.har -- {SERVER}"));
        project.ok("label --reference traffic.har");
        assert!(failing(&project).is_empty());
        let store = Store::open(&project.path(".runsayer")).unwrap();
        let entry = store.entries().unwrap().pop().unwrap();
        let has_secret = runs(&project)[0].whole.contains("opensesame");
        std::fs::remove_dir_all(project.path(".runsayer")).unwrap();
        ((entry.name, entry.behaviour), has_secret)
    });
    assert_eq!((traced.0, traced.1), (untraced.0, false));
}

#[test]
fn the_calls_of_a_replay_have_no_cookie() {
    let project = shop_with_traffic("http://a");
    project.edit(
        "shop.py",
        "    known = dict",
        "    prices.total(len(cookie), cookie)\n    known = dict",
    );
    project.edit("prices.py", "(quantity)", "(quantity, header=None)");
    project.ok(&format!("record --each total --inputs traffic.har -- {SERVER}"));
    let headers = runs(&project).into_iter().map(|run| run.input["header"].to_string());
    let sent = Vec::from_iter(headers.filter(|header| header.contains("sid=")));
    assert!(
        !sent.is_empty() && sent.iter().all(|header| header.contains("sid=[secret")),
        "{sent:?}"
    );
}

#[test]
#[ignore = "needs Python packages; run scripts/test"]
fn djangos_admin_site_leaks_nothing_and_has_the_same_runs_whatever_is_traced() {
    let (project, python) = (Project::python("django_admin"), &pythons().last().unwrap().path);
    Ran::of(project.program(python).arg("admin_site.py")).exited(0);
    project.write(".gitignore", ".runsayer\ncookies.log\n__pycache__\n");
    project.commit();
    let server = format!("--inputs traffic.har -- {} admin_site.py {{port}}", python.display());
    let shown =
        || Vec::from_iter(runs(&project).into_iter().map(|run| (run.name, run.input, run.result)));
    project.ok(&format!("record --black-box {server}"));
    let untraced = shown();
    std::fs::remove_dir_all(project.path(".runsayer")).unwrap();
    project.ok(&format!("record --source django.contrib {server}"));
    assert_eq!(shown(), untraced);

    let cookies = project.read("cookies.log");
    let pieces = cookies.split(['\n', ':']).filter_map(|piece| piece.get(..16));
    let others = ["django-insecu", "k3v!q8z", "pbkdf2_sha256$", "lovelace-1852", "difference-1822"];
    let secrets = Vec::from_iter(pieces.chain(others));
    for run in runs(&project) {
        let whole = run.whole + &project.ok(&format!("show --json '{}'", run.name)).stdout;
        secrets
            .iter()
            .for_each(|secret| assert!(!whole.contains(secret), "{secret} in {}", run.name));
    }
    assert_eq!(runs(&project)[1].result["headers"]["location"], "/admin/");
    project.ok("diff --base HEAD").printed("0 of 9 results changed");

    // With no request's probe to tell the key, the signer that holds it does.
    let whole = format!("--source django.contrib.messages -- {} admin_site.py", python.display());
    project.ok(&format!("record --store whole {whole}"));
    let shown = project.ok("show --store whole --json main").printed("TimestampSigner");
    assert!(!shown.stdout.contains("django-insecu"));
}

#[track_caller]
fn assert_records_the_three_requests(arguments: &str) {
    let project = Project::python("web_shop");
    assert_eq!(project.json(&format!("record {arguments}"))["failure"], Value::Null, "{arguments}");
    let runs = runs(&project);
    let [price, error, stream] = &runs[..] else { panic!("{} runs: {arguments}", runs.len()) };
    assert_eq!(price.input["body"], json!({"qty": 11}), "{arguments}");
    assert_eq!(price.result, json!({"status": 200, "body": {"total": 990}}), "{arguments}");
    assert_eq!(quantities(&project, price), json!([11]), "{arguments}");
    assert_eq!(error.result["status"], 500, "{arguments}");
    assert_eq!(stream.input["body"], "unread", "{arguments}");
    assert_eq!(stream.result, json!({"status": 200, "body": "100;200;"}), "{arguments}");
    assert_eq!(quantities(&project, stream), json!([1, 2]), "{arguments}");
}

#[test]
#[ignore = "needs Python packages; run scripts/test"]
fn the_test_clients_of_flask_fastapi_and_django_give_runs() {
    for (python, framework) in pythons().iter().cycle().zip(["django", "flask", "fastapi"]) {
        let python = python.path.display();
        assert_records_the_three_requests(&format!(
            "--each request -- {python} use_client.py {framework}"
        ));
    }
}

#[test]
#[ignore = "needs Python packages; run scripts/test"]
fn every_usual_server_gives_runs() {
    let newest = pythons().last().unwrap().path.display();
    for server in [
        "-m flask --app with_flask run --debug --port {port}",
        "-m gunicorn --workers 2 --bind 127.0.0.1:{port} with_flask:app",
        "-m waitress --listen 127.0.0.1:{port} with_flask:app",
        "-m uvicorn --port {port} with_fastapi:app",
        "-m hypercorn --bind 127.0.0.1:{port} with_django:app",
        "with_django.py runserver {port}",
    ] {
        assert_records_the_three_requests(&format!("--inputs frameworks.har -- {newest} {server}"));
    }
}
