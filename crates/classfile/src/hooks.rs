//! Makes test frameworks tell the probe of their tests and fixtures, whichever tool runs them, and
//! pause it while they describe a failure. Makes web servers tell it of their requests, and the JDK
//! of its tasks and of the processes that it is about to start.

use Hook::{Describer, End, Notifier, ProcessStart, Start, StartAndEnd};

use crate::format::opcode::{DUP, SWAP};
use crate::format::{Bytecode, ClassFile, CodeEdits, NewConstants, Op, Result, Snippet, Type};

pub const PROBES: &str = "java/runsayer/Probes";
const HOOKS: &str = "java/runsayer/Hooks";
const CHILD_PROCESS: &str = "java/runsayer/ChildProcess";
const OBJECT: &str = "Ljava/lang/Object;";
/// How many of a method's arguments `Hooks.java` takes.
const PASSED_ARGUMENTS: usize = 4;
const FRAMEWORKS: [&str; 3] = ["org/junit/", "junit/framework/", "org/testng/"];

/// A text is the name of an event, as `Hooks.java` knows it.
#[derive(Clone, Copy)]
enum Hook<'e> {
    /// It reports an event to listeners. They print failures, so nothing is recorded meanwhile.
    Notifier(&'e str),
    Start(&'e str),
    StartAndEnd(&'e str),
    /// Only if it returns. A constructor has its object by then.
    End(&'e str),
    /// It calls the program's `toString` or `getMessage` in failing tests alone, which would make
    /// those the rule.
    Describer,
    ProcessStart,
}

type HookedClasses = (&'static [&'static str], &'static [(&'static str, Hook<'static>)]);

/// The agent asks about a task's class only where calls or requests become runs.
const JDK: &[HookedClasses] = &[
    (&["java/lang/ProcessBuilder"], &[("start", ProcessStart)]),
    (
        &[
            "java/util/concurrent/FutureTask",
            "java/util/concurrent/CompletableFuture$AsyncRun",
            "java/util/concurrent/CompletableFuture$AsyncSupply",
        ],
        &[("<init>", End("task.made")), ("run", StartAndEnd("task.run"))],
    ),
    (
        &[
            "java/util/concurrent/CountedCompleter",
            "java/util/concurrent/RecursiveAction",
            "java/util/concurrent/RecursiveTask",
        ],
        &[("<init>", End("task.made")), ("exec", StartAndEnd("task.run"))],
    ),
    // A task that has run may be forked again, as those of parallel streams are.
    (&["java/util/concurrent/ForkJoinTask"], &[("fork", Start("task.made"))]),
    (&["java/util/concurrent/CompletableFuture$UniCompletion"], &[("<init>", End("task.made"))]),
    (
        &["java/util/concurrent/CompletableFuture$Completion"],
        &[("run", StartAndEnd("task.run")), ("exec", StartAndEnd("task.run"))],
    ),
];

/// No version of a framework has all of its classes and methods here.
const TESTS: &[HookedClasses] = &[
    // JUnit 3
    (
        &["junit/framework/TestResult"],
        &[
            ("startTest", Notifier("junit.started")),
            ("addError", Notifier("junit.failed3")),
            ("addFailure", Notifier("junit.failed3")),
            ("endTest", Notifier("junit.finished")),
        ],
    ),
    (&["junit/framework/TestSuite"], &[("createTest", StartAndEnd("junit.makeCase"))]),
    (&["junit/extensions/TestSetup"], &[("run", StartAndEnd("junit.decorator"))]),
    // JUnit 4
    (
        &["org/junit/runner/notification/RunNotifier"],
        &[
            ("fireTestStarted", Notifier("junit.started")),
            ("fireTestFailure", Notifier("junit.failed")),
            ("fireTestAssumptionFailed", Notifier("junit.aborted")),
            ("fireTestIgnored", Notifier("junit.ignored")),
            ("fireTestFinished", Notifier("junit.finished")),
        ],
    ),
    (&["org/junit/runners/ParentRunner"], &[("run", StartAndEnd("junit.runner"))]),
    (&["org/junit/runners/Suite"], &[("runChild", StartAndEnd("junit.anyRunner"))]),
    (&["org/junit/runner/JUnitCore"], &[("run", StartAndEnd("junit.anyRunner"))]),
    (
        &["org/junit/runners/model/RunnerBuilder"],
        &[("safeRunnerForClass", StartAndEnd("junit.makeRunner"))],
    ),
    (
        &[
            "org/junit/runners/BlockJUnit4ClassRunner",
            "org/junit/internal/runners/JUnit4ClassRunner",
            "org/powermock/modules/junit4/internal/impl/PowerMockJUnit44RunnerDelegateImpl",
        ],
        &[("methodBlock", Start("beforeTest")), ("createTest", Start("beforeTest"))],
    ),
    // The JUnit Platform
    (
        &["org/junit/platform/launcher/core/ExecutionListenerAdapter"],
        &[
            ("dynamicTestRegistered", Notifier("platform.registered")),
            ("executionStarted", Notifier("platform.started")),
            ("executionSkipped", Notifier("platform.skipped")),
            ("executionFinished", Notifier("platform.finished")),
        ],
    ),
    (
        &["org/junit/platform/engine/support/hierarchical/NodeTestTask"],
        &[("execute", Start("platform.task"))],
    ),
    (
        &["io/kotest/runner/junit/platform/JUnitTestEngineListener"],
        &[("testStarted", Start("beforeTest"))],
    ),
    // TestNG
    (
        &[
            "org/testng/internal/Invoker",
            "org/testng/internal/ConfigInvoker",
            "org/testng/internal/TestInvoker",
            "org/testng/internal/TestListenerHelper",
            "org/testng/internal/invokers/ConfigInvoker",
            "org/testng/internal/invokers/TestInvoker",
        ],
        &[
            ("invokeConfigurationMethod", StartAndEnd("testng.configure")),
            ("invokeTestMethods", StartAndEnd("testng.method")),
            ("invokeMethod", StartAndEnd("testng.invocation")),
            ("runTestListeners", Notifier("testng.result")),
        ],
    ),
    (
        &["org/testng/internal/ClassImpl"],
        &[("getDefaultInstance", StartAndEnd("testng.makeInstance"))],
    ),
    (&["org/testng/internal/FactoryMethod"], &[("invoke", StartAndEnd("testng.factory"))]),
    // Assertions
    (
        &["junit/framework/Assert", "org/junit/Assert", "org/testng/Assert"],
        &[
            ("format", Describer),
            ("failEquals", Describer),
            ("failNotNull", Describer),
            ("failSame", Describer),
            ("failNotSame", Describer),
        ],
    ),
    (&["org/junit/jupiter/api/AssertionFailureBuilder"], &[("build", Describer)]),
    (
        &["org/junit/jupiter/api/AssertionUtils"],
        &[("formatValues", Describer), ("toString", Describer)],
    ),
    (&["org/junit/jupiter/api/AssertDoesNotThrow"], &[("createAssertionFailedError", Describer)]),
    (&["org/junit/jupiter/api/AssertNotEquals"], &[("failEqual", Describer)]),
    (&["org/junit/jupiter/api/AssertNotSame"], &[("failSame", Describer)]),
    (&["org/junit/jupiter/api/AssertNull"], &[("failNotNull", Describer)]),
    (&["org/opentest4j/ValueWrapper"], &[("create", Describer)]),
    (&["org/hamcrest/BaseDescription"], &[("appendValue", Describer)]),
];

/// These lie below the servlet API, where error pages and the reading of forms are seen too.
const SERVERS: &[HookedClasses] = &[
    // Tomcat
    (
        &["org/apache/catalina/core/StandardEngineValve"],
        &[("invoke", StartAndEnd("tomcat.dispatch"))],
    ),
    (
        &["org/apache/coyote/Request"],
        &[("doRead", StartAndEnd("tomcat.read")), ("recycle", Start("tomcat.recycle"))],
    ),
    (&["org/apache/coyote/Response"], &[("doWrite", Start("tomcat.write"))]),
    (
        &["org/apache/catalina/connector/Response"],
        &[("finishResponse", StartAndEnd("tomcat.finish"))],
    ),
    // Jetty, and then its versions up to 11
    (&["org/eclipse/jetty/server/Server"], &[("handle", StartAndEnd("jetty.request"))]),
    (
        &["org/eclipse/jetty/server/HttpChannel"],
        &[
            ("handle", StartAndEnd("jetty.dispatch")),
            ("sendResponse", Start("jetty.write")),
            ("onCompleted", Start("jetty.finish")),
        ],
    ),
    (
        &["org/eclipse/jetty/server/HttpInput"],
        &[("read", StartAndEnd("jetty.read")), ("consumeAll", Start("jetty.discard"))],
    ),
    // Jetty from 12 on
    (
        &["org/eclipse/jetty/server/internal/HttpChannelState$ChannelRequest"],
        &[("read", StartAndEnd("jetty12.read")), ("consumeAvailable", Start("jetty12.discard"))],
    ),
    (
        &["org/eclipse/jetty/server/internal/HttpChannelState$ChannelResponse"],
        &[("write", Start("jetty12.write"))],
    ),
    (
        &["org/eclipse/jetty/server/internal/HttpChannelState$ChannelCallback"],
        &[("succeeded", Start("jetty12.discard")), ("failed", Start("jetty12.discard"))],
    ),
    (
        &[
            "org/eclipse/jetty/ee8/nested/HttpChannel",
            "org/eclipse/jetty/ee9/nested/HttpChannel",
            "org/eclipse/jetty/ee10/servlet/ServletChannel",
            "org/eclipse/jetty/ee11/servlet/ServletChannel",
        ],
        &[("handle", StartAndEnd("jetty12.dispatch"))],
    ),
    // Spring's MockMvc
    (&["org/springframework/mock/web/MockFilterChain"], &[("doFilter", StartAndEnd("mock.chain"))]),
];

/// What the probe is to be told of.
#[derive(Clone, Copy)]
pub enum HookSet {
    Jdk,
    Tests,
    Requests,
}

impl HookSet {
    fn classes(self) -> &'static [HookedClasses] {
        match self {
            Self::Jdk => JDK,
            Self::Tests => TESTS,
            Self::Requests => SERVERS,
        }
    }
}

/// Whether a package, such as `org/junit/runner`, has a class for [`add_hooks`].
pub fn has_hooks(package: &str, set: HookSet) -> bool {
    let mut classes = set.classes().iter().flat_map(|(classes, _)| *classes);
    classes.any(|class| class.rsplit_once('/').is_some_and(|(own, _)| own == package))
}

/// The class with its hooks. None for a class that has none.
pub fn add_hooks(class: &ClassFile, set: HookSet) -> Result<Option<Vec<u8>>> {
    let hooked = set.classes().iter().find(|(classes, _)| classes.contains(&class.name()));
    hooked.map(|(_, methods)| rewrite(class, methods)).transpose()
}

/// Makes the static initialiser of a class of tests a fixture of them all. None for other classes.
pub fn hook_test_initialiser(class: &ClassFile) -> Result<Option<Vec<u8>>> {
    let is_needed = class.methods.iter().any(|method| method.is_initialiser())
        && FRAMEWORKS.iter().any(|framework| class.refers_to(framework))
        && !FRAMEWORKS.iter().any(|framework| class.name().starts_with(framework));
    let event = format!("{}.<clinit>", class.name().replace('/', "."));
    is_needed.then(|| rewrite(class, &[("<clinit>", StartAndEnd(&event))])).transpose()
}

fn rewrite(class: &ClassFile, hooks: &[(&str, Hook)]) -> Result<Vec<u8>> {
    let mut additions = NewConstants::to(&class.pool);
    let mut codes = vec![None; class.methods.len()];
    for (method, new_code) in class.methods.iter().zip(&mut codes) {
        if let Some(&(_, hook)) = hooks.iter().find(|(name, _)| *name == method.name)
            && !method.is_generated()
            && let Some(code) = Bytecode::of(class, method)?
        {
            *new_code = Some(edits(&code, hook, &mut additions).apply(&code, &mut additions)?);
        }
    }
    Ok(class.write(&additions, &codes).0)
}

fn edits(code: &Bytecode, hook: Hook, additions: &mut NewConstants) -> CodeEdits {
    match hook {
        Describer => pausing(code, additions),
        Notifier(event) => {
            let mut edits = pausing(code, additions);
            edits.prologue.splice(..0, announce(code, "notify", event, additions));
            edits
        }
        Start(event) => CodeEdits {
            prologue: announce(code, "notify", event, additions),
            ..CodeEdits::none(code)
        },
        StartAndEnd(event) => CodeEdits {
            prologue: announce(code, "enter", event, additions),
            ..ending(code, additions)
        },
        End(event) => {
            let announcing = Snippet(announce(code, "notify", event, additions));
            CodeEdits::on_return(code, &announcing)
        }
        ProcessStart => adjust_process(code, additions),
    }
}

/// Calls a method of `Hooks.java` with the event, the receiver and the first arguments.
fn announce(code: &Bytecode, callee: &str, event: &str, additions: &mut NewConstants) -> Vec<u8> {
    let start = Snippet::default().constant(additions.string(event));
    let mut pushed =
        if code.method.is_static() { start.null() } else { start.load(Type::Object, 0) };
    let parameters = code.parameters();
    for nth in 0..PASSED_ARGUMENTS {
        pushed = match parameters.get(nth) {
            Some(&(local, kind @ (Type::Object | Type::Int), _)) => {
                pushed.load(kind, local).boxed(kind, additions)
            }
            _ => pushed.null(),
        };
    }
    let descriptor = format!("(Ljava/lang/String;{})V", OBJECT.repeat(1 + PASSED_ARGUMENTS));
    pushed.invoke(additions.method(HOOKS, callee, &descriptor)).0
}

/// Passes on the object or `int` that the method returns, what it throws, or else null.
fn ending(code: &Bytecode, additions: &mut NewConstants) -> CodeEdits {
    let leave = additions.method(HOOKS, "leave", &format!("({OBJECT})V"));
    let result = match code.signature.result {
        Some(kind @ (Type::Object | Type::Int)) => {
            Snippet::default().copy(kind).boxed(kind, additions)
        }
        _ => Snippet::default().null(),
    };
    let on_throw = Snippet::default().copy(Type::Object).invoke(leave);
    CodeEdits::on_exit(code, &result.invoke(leave), on_throw)
}

/// The edits by which nothing is recorded while a method runs. It must be no constructor.
pub fn pausing(code: &Bytecode, additions: &mut NewConstants) -> CodeEdits {
    let [pause, resume] = ["pause", "resume"].map(|name| additions.method(PROBES, name, "()V"));
    let call = |method| Snippet::default().invoke(method);
    let resuming = CodeEdits::on_exit(code, &call(resume), call(resume));
    CodeEdits { prologue: call(pause).0, ..resuming }
}

/// Passes the command, environment and folder of a process through `ChildProcess.java`.
fn adjust_process(code: &Bytecode, additions: &mut NewConstants) -> CodeEdits {
    const PARTS: [&str; 3] = ["[Ljava/lang/String;", "Ljava/util/Map;", "Ljava/lang/String;"];
    let parts = PARTS.concat();
    let descriptor = format!("({parts}[Ljava/lang/ProcessBuilder$Redirect;Z)Ljava/lang/Process;");
    let of = additions.method(CHILD_PROCESS, "of", &format!("({parts})L{CHILD_PROCESS};"));
    let [words, variables, folder] =
        [("words", 0), ("variables", 1), ("folder", 2)].map(|(name, nth)| {
            additions.method(CHILD_PROCESS, name, &format!("(L{CHILD_PROCESS};){}", PARTS[nth]))
        });
    // The last two arguments wait in scratch locals.
    let (redirects, merges_stderr) = (code.max_locals, code.max_locals.saturating_add(1));
    let stored = Snippet::default().store(Type::Int, merges_stderr).store(Type::Object, redirects);
    let unpack = |snippet: Snippet, part| snippet.op(DUP).invoke(part).op(SWAP);
    let adjusting = [words, variables].into_iter().fold(stored.invoke(of), unpack);
    let adjusting =
        adjusting.invoke(folder).load(Type::Object, redirects).load(Type::Int, merges_stderr);

    let mut edits = CodeEdits::none(code);
    for (index, op) in code.ops() {
        if let (Op::Invoke { .. }, Some(callee)) = (op, code.member(index))
            && (callee.class, callee.descriptor) == ("java/lang/ProcessImpl", &descriptor)
        {
            edits.at[index].before.clone_from(&adjusting.0);
        }
    }
    edits
}
