//! `runsayer record`, and its options for every command that records.

use std::env;
use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::Result;
use runsayer_execute::{
    OutcomeLabels, RecordOptions, RecordingPlan, Shard, record_with_generated, secrets,
    suggest_functions,
};
use runsayer_job::Error;
use runsayer_report::runs::{self as report, EachAdvice};
use runsayer_trace::KeptKinds;

use crate::context::{CommandContext, CommandStatus};

/// Run a program and keep what it did: once, or for each test, input, call, request or row
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  runsayer record -- pytest
  runsayer record --source src --inputs cases -- python3 price.py {}
  runsayer record --inputs orders.csv --id order --call shop.pricing:total
  runsayer record --each -- python3 nightly.py
  runsayer record --each shop.pricing:total -- python3 nightly.py
  runsayer record --each request -- uvicorn shop:app
  runsayer record --inputs traffic.har -- uvicorn shop:app --port {port}
  runsayer record --rows order_id --inputs days -- python3 invoices.py {} {out}
  runsayer record --include shop.pricing --exclude 'log_*' --keep arguments,results -- pytest
  runsayer record --repeat 20 -- pytest tests/test_flaky.py
  runsayer record -- mvn test
  runsayer record --source org.jsoup:jsoup -- mvn test
  runsayer record --inputs orders.csv --call shop.Price:total
  runsayer record -- cargo test
  runsayer build -- make -B && runsayer record --inputs corpus -- ./shop @@
  runsayer record --source lib/shop.jar --inputs cases --keep-alive -- java -cp lib/shop.jar shop.Main {}
  runsayer record --black-box --inputs pages -- ./render {}

What is not given here is taken from runsayer.toml, in this folder or above.")]
pub struct RecordCommand {
    #[command(flatten)]
    options: RecordArgs,
    /// Record only part K of N of the inputs; `merge` joins the parts' stores
    #[arg(long, value_name = "K/N")]
    shard: Option<Shard>,
}

impl RecordCommand {
    pub fn run(self, context: &CommandContext) -> Result<CommandStatus> {
        let CommandContext { working_folder, store, terminal, tool, .. } = context;
        let mut options = self.options.options();
        let is_asked = options.each.take_if(|function| function.is_empty()).is_some();
        options.no_split = is_asked;
        let plan = RecordingPlan::new(options, working_folder, store, terminal)?;
        let plan = plan.with_examples().within(self.shard)?;
        if is_asked && plan.setup.capture.black_box {
            return Err(Error::usage("--each needs a traced program; drop --black-box").into());
        }
        let recorded = record_with_generated(&plan, store, terminal)?;
        let functions = suggest_functions(&recorded, store, is_asked)?;
        let advice = EachAdvice { functions, is_asked, command_line: own_command_line(&plan)? };
        let har_file = plan.har_file();
        let har_file =
            har_file.as_deref().map(|file| file.strip_prefix(working_folder).unwrap_or(file));
        let text = || report::record_text(&recorded, &advice, har_file, tool);
        context.print(text, || report::record_json(&recorded, &advice))
    }
}

/// This call's words before and after the place for `--each FUNCTION`, without its secrets.
fn own_command_line(plan: &RecordingPlan) -> Result<[Vec<String>; 2], Error> {
    let words = Vec::from_iter(env::args_os().skip(1));
    let end = words.iter().position(|word| word == "--").unwrap_or(words.len());
    let options = words[..end].iter().map(|word| word.to_string_lossy().into_owned());
    let is_kept = |word: &String| !["--each", "--each=", "--json", ""].contains(&word.as_str());
    let before = ["runsayer".to_owned()].into_iter().chain(options.filter(is_kept)).collect();
    Ok([before, secrets::shown_words(&words[end..], &plan.setup.capture.redact)?])
}

// `RecordArgs::default()` is what a command gets when none of these was given.
#[derive(clap::Args, Clone, Debug, Default, PartialEq)]
pub struct RecordArgs {
    /// Files, folders or jars of code to trace, or the names of dependencies [default: the working
    /// folder, less tests and dependencies]
    #[arg(long = "source", value_name = "PATH", num_args = 1..)]
    sources: Vec<PathBuf>,
    /// Make one run for each file of a folder, each row of a JSON Lines or CSV file, or each request of
    /// a HAR file, which is sent to the server that CMD starts
    #[arg(long, value_name = "DIR|ROWS|HAR")]
    inputs: Option<PathBuf>,
    /// Leave out the inputs that runsayer.toml names
    #[arg(long, conflicts_with = "inputs")]
    no_inputs: bool,
    /// The field that names a row's run [default: the row's number]
    #[arg(long, value_name = "FIELD")]
    id: Option<String>,
    /// Pass each row's fields to a Python function, or to a JVM method such as shop.Price:total, in
    /// place of CMD
    #[arg(long, value_name = "MODULE:FUNCTION")]
    call: Option<String>,
    /// Make one run for each outermost call of a function, such as shop.pricing:total; or with
    /// `request`, for each HTTP request that a server answers. Alone, it makes `record` suggest functions
    #[arg(long, value_name = "FUNCTION|request", num_args = 0..=1, default_missing_value = "")]
    each: Option<String>,
    /// Make one run for each value of this column in the table that the command writes
    #[arg(long, value_name = "KEY", conflicts_with = "each")]
    rows: Option<String>,
    /// Keep all of the first N distinct calls, requests or rows, and a varied sample of the rest
    /// [default: 10000]
    #[arg(long, value_name = "N")]
    max_runs: Option<u64>,
    /// The interpreter for --call [default: python3]
    #[arg(long, value_name = "EXE")]
    python: Option<OsString>,
    /// More jars and folders for --call, beyond the sources, CLASSPATH and the project
    #[arg(long, value_name = "PATH", alias = "classpath")]
    class_path: Vec<PathBuf>,
    /// The time limit for each run; 0 is none [default: 60 with --inputs, else none]
    #[arg(long, value_name = "SECONDS")]
    timeout: Option<f64>,
    /// How many inputs run at once [default: the number of cores]
    #[arg(long, short, value_name = "N")]
    jobs: Option<usize>,
    /// Start a new process for each input; by default, Python imports once and forks
    #[arg(long)]
    no_fork: bool,
    /// Run many inputs in one JVM, each with a new class loader; by default, each input has its own
    /// JVM
    #[arg(long, conflicts_with = "no_fork")]
    keep_alive: bool,
    /// Keep every event; by default, frequent events are sampled
    #[arg(long)]
    exact: bool,
    /// Also record what modules do while they are imported
    #[arg(long)]
    imports: bool,
    /// Trace only the modules, classes or functions that match, such as Cart or 'shop.get_*';
    /// may be repeated
    #[arg(long, value_name = "PATTERN")]
    include: Vec<String>,
    /// Do not trace those that match, even if they are included; may be repeated
    #[arg(long, value_name = "PATTERN")]
    exclude: Vec<String>,
    /// Keep only these of calls (always kept), arguments, results, branches and values [default:
    /// all]
    #[arg(long, value_name = "KIND,...")]
    keep: Vec<KeptKinds>,
    /// Leave assertions, and the exceptions that they raise, out of the trace
    #[arg(long)]
    ignore_assertions: bool,
    /// Treat the values of these names as secrets too, such as pin or 'card_*'; '!password' keeps
    /// the values of a name that is redacted by default
    #[arg(long, value_name = "NAME,…", value_delimiter = ',')]
    redact: Vec<String>,
    /// Trace nothing, so that any program will do: keep only its input, output and exit status
    #[arg(long, conflicts_with_all = ["sources", "exact", "imports"])]
    #[arg(conflicts_with_all = ["include", "exclude", "keep", "ignore_assertions"])]
    black_box: bool,
    /// Run every input, even one whose stored run is up to date
    #[arg(long)]
    force: bool,
    /// Do not confine repeats, mutants and generated inputs; let them change files and use the network
    #[arg(long)]
    unconfined: bool,
    /// Make N attempts at each test or input, named NAME, NAME#2 and so on, to catch a flaky one
    #[arg(long, value_name = "N")]
    repeat: Option<usize>,
    /// Which outcomes of tests become labels [default: all]
    #[arg(long, value_name = "all|failures|none")]
    outcomes: Option<OutcomeLabels>,
    /// Ignore matching output when comparing behaviours; may be repeated
    #[arg(long, value_name = "REGEX")]
    scrub: Vec<String>,
    /// Let floating-point numbers in the output differ by this share, such as 1e-9
    #[arg(long, value_name = "X")]
    tolerance: Option<f64>,
    /// The command. {} or @@ is the input's file (else it is stdin), {FIELD} a field of its row,
    /// and {out} a file to write
    #[arg(last = true, value_name = "CMD")]
    command: Vec<OsString>,
}

impl RecordArgs {
    /// Joins these with `runsayer.toml`, and checks them and every input.
    pub fn plan(self, context: &CommandContext) -> Result<RecordingPlan, Error> {
        let CommandContext { working_folder, store, terminal, .. } = context;
        RecordingPlan::new(self.options(), working_folder, store, terminal)
    }

    pub fn options(self) -> RecordOptions {
        RecordOptions {
            command: self.command,
            call: self.call,
            python: self.python,
            class_path: self.class_path,
            sources: self.sources,
            inputs: self.inputs,
            no_inputs: self.no_inputs,
            id: self.id,
            each: self.each,
            rows: self.rows,
            no_split: false,
            max_runs: self.max_runs,
            timeout: self.timeout,
            jobs: self.jobs,
            fork: self.no_fork.then_some(false),
            keep_alive: if self.no_fork { Some(false) } else { self.keep_alive.then_some(true) },
            exact: self.exact.then_some(true),
            imports: self.imports.then_some(true),
            black_box: self.black_box.then_some(true),
            include: self.include,
            exclude: self.exclude,
            keep: self.keep.into_iter().reduce(KeptKinds::with),
            ignore_assertions: self.ignore_assertions.then_some(true),
            redact: self.redact,
            outcomes: self.outcomes,
            scrub: self.scrub,
            tolerance: self.tolerance,
            repeat: self.repeat,
            force: self.force,
            unconfined: self.unconfined,
        }
    }
}
