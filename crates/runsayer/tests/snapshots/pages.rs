//! The data in the HTML pages, and what the server of `review --web` answers.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Output, Stdio};

use crate::formats::page_data;
use crate::project::Project;

/// The shop with eight orders, since a page has each run in full.
fn small_shop() -> Project {
    let mut shop = Project::new("shop");
    let orders: String = shop.read("orders.csv").split_inclusive('\n').take(9).collect();
    shop.write("orders.csv", &orders);
    // The size is mostly that of the script and the styles.
    shop.mask(r#""bytes":\d+"#, r#""bytes":[size]"#);
    shop.mask(r"\d\.\d MB", "[size] MB");
    shop
}

#[test]
fn a_report_holds_a_store() {
    let mut shop = small_shop();
    shop.prepare("runsayer record --store odd --inputs odd.csv");
    shop.run_both("runsayer report --store odd --out report.html");
    shop.show("report.html");
    shop.snapshot("report_without_an_oracle");

    shop.prepare("runsayer record");
    shop.prepare("runsayer label --from some_labels.csv");
    shop.prepare("runsayer learn");
    shop.run("runsayer report --out report.html");
    shop.show("report.html");
    shop.snapshot("report_of_a_store");
}

#[test]
fn a_report_holds_a_diff() {
    let mut shop = small_shop();
    shop.commit();
    shop.edit("price.py", "return 1 ", "return 10 ");
    shop.run("runsayer diff --base HEAD");
    shop.prepare("runsayer approve --run o02");
    shop.run("runsayer report --diff --out diff.html");
    shop.show("diff.html");
    shop.snapshot("report_of_a_diff");
}

/// A running `review --web`, which is killed if the test fails.
struct ReviewServer {
    process: Child,
    host: String,
    token: String,
}

impl ReviewServer {
    /// Gives the body of the reply.
    fn request(&self, method_and_path: &str, body: &str) -> String {
        let Self { host, token, .. } = self;
        let mut stream = TcpStream::connect(host).unwrap();
        let request = format!(
            "{method_and_path}?token={token} HTTP/1.0\r\nHost: {host}\r\nOrigin: http://{host}\r\n\
             Content-Length: {}\r\n\r\n{body}",
            body.len()
        );
        stream.write_all(request.as_bytes()).unwrap();
        let mut reply = String::new();
        stream.read_to_string(&mut reply).unwrap();
        reply.split_once("\r\n\r\n").unwrap().1.to_owned()
    }
}

impl Drop for ReviewServer {
    fn drop(&mut self) {
        _ = self.process.kill();
        _ = self.process.wait();
    }
}

#[test]
fn a_review_is_served() {
    let mut shop = small_shop();
    shop.prepare("runsayer record");
    shop.write("most.csv", "run,verdict\no01,pass\no02,fail\no03,pass\no04,pass\no05,fail\n");
    shop.prepare("runsayer label --from most.csv");

    let line = "runsayer --json review --web";
    let mut process =
        shop.command(line).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut stderr = BufReader::new(process.stderr.take().unwrap());
    let mut lines = stderr.by_ref().lines().map(Result::unwrap);
    let address = lines.find_map(|line| Some(line.strip_prefix("Open http://")?.to_owned()));
    let (host, token) = address.as_ref().unwrap().split_once("/?token=").unwrap();
    let mut server = ReviewServer { process, host: host.into(), token: token.into() };

    shop.add("# GET /", &format!("{}\n", page_data(&server.request("GET /", ""))));
    for request in [
        r#""action":"news","seen":1"#,
        r#""action":"fail","run":0"#,
        r#""action":"run","run":0"#,
        r#""action":"findings""#,
        r#""action":"undo","seen":3"#,
        r#""action":"run","run":99"#,
        r#""action":"quit""#,
    ] {
        let body = format!(r#"{{"edition":1,{request}}}"#);
        shop.add(&format!("# POST /api {body}"), &(server.request("POST /api", &body) + "\n"));
    }

    let status = server.process.wait().unwrap();
    let mut output = Output { status, stdout: Vec::new(), stderr: Vec::new() };
    server.process.stdout.take().unwrap().read_to_end(&mut output.stdout).unwrap();
    stderr.read_to_end(&mut output.stderr).unwrap();
    shop.add_output(line, &output);
    shop.snapshot("review_web");
}
