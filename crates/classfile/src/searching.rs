//! What a search for changed behaviour adds to the project's classes: in one run the noting of
//! their calls, and in its driver a time limit and word of what they throw and read.

use std::fmt::Write;

use crate::flow::{InitPhase, StackFlow};
use crate::format::{
    Bytecode, CatchAll, ClassFile, CodeEdits, MemberRef, NewConstants, Op, Result, Snippet, Type,
};
use crate::probes::{function_name, ranges};

const NOTER: &str = "java/runsayer/CallNoter";
const SEARCHED: &str = "java/runsayer/SearchedCall";
const TAKES_AN_OBJECT: &str = "(Ljava/lang/Object;)V";

/// The class with each call passed to `CallNoter.java`, and its methods as `NotedClass.java` reads
/// them. `has_changed` takes a name such as `Cart.total`.
pub fn add_noting(
    class: &ClassFile,
    has_changed: &dyn Fn(&str) -> bool,
) -> Result<(Vec<u8>, String)> {
    let (mut listing, mut count) = (String::new(), 0);
    let bytes = edit_methods(class, |code, additions| {
        let method = code.method;
        // Like a test, `main` is the caller whose calls are worth starting from.
        let is_main = method.name == "main"
            && ["([Ljava/lang/String;)V", "()V"].contains(&&*method.descriptor);
        if method.is_generated()
            || method.is_initialiser()
            || is_main
            || method.name == "$jacocoInit"
        {
            return None;
        }
        let key = format!("{} {count}", class.name().replace('/', "."));
        let edits = noting(code, &key, additions)?;
        let has_changed = has_changed(&function_name(class, method));
        _ = write!(listing, "{has_changed}\t{}\t{}", method.name, method.descriptor);
        listing.extend(code.parameters().into_iter().map(|(.., name)| format!("\t{name}")));
        listing.push('\n');
        count += 1;
        Some(edits)
    })?;
    // An interface may have no code, and must still be known for one of the project's.
    Ok((bytes, listing + "\n"))
}

/// The class with calls of `SearchedCall.java`.
pub fn add_search_checks(class: &ClassFile) -> Result<Vec<u8>> {
    edit_methods(class, |code, additions| {
        let mut call = |pushed: Snippet, name, descriptor| {
            pushed.invoke(additions.method(SEARCHED, name, descriptor)).0
        };
        let check = call(Snippet::default(), "checkTime", "()V");
        let mut edits = CodeEdits { prologue: check.clone(), ..CodeEdits::none(code) };
        for (index, op) in code.ops() {
            edits.at[index].before = match op {
                Op::Throw if throws_a_new_exception(code, index) => {
                    let exception = Snippet::default().copy(Type::Object);
                    call(exception, "throwing", "(Ljava/lang/Throwable;)V")
                }
                Op::Invoke { .. } => match code.member(index).and_then(outside_influence) {
                    Some(name) => call(Snippet::default(), name, "()V"),
                    None => continue,
                },
                _ if op.targets().any(|target| target <= index) => check.clone(),
                _ => continue,
            };
        }
        Some(edits)
    })
}

/// A method that has no room for its edits stays as it is.
fn edit_methods(
    class: &ClassFile,
    mut edits_of: impl FnMut(&Bytecode, &mut NewConstants) -> Option<CodeEdits>,
) -> Result<Vec<u8>> {
    let mut additions = NewConstants::to(&class.pool);
    let mut codes = vec![None; class.methods.len()];
    for (method, new_code) in class.methods.iter().zip(&mut codes) {
        let Some(code) = Bytecode::of(class, method)? else { continue };
        let checkpoint = additions.checkpoint();
        let edits = edits_of(&code, &mut additions);
        *new_code = edits.and_then(|edits| edits.apply(&code, &mut additions).ok());
        if new_code.is_none() {
            additions.restore(checkpoint);
        }
    }
    Ok(class.write(&additions, &codes).0)
}

/// No handler sees what `super(…)` throws, so a constructor's call is taken to begin after that.
fn noting(code: &Bytecode, key: &str, additions: &mut NewConstants) -> Option<CodeEdits> {
    let flow = StackFlow::of(code).ok()?;
    let is_in = |index, phase| flow.step(index).is_some_and(|step| step.phase == phase);
    let [argument, returned] =
        ["argument", "returned"].map(|name| additions.method(NOTER, name, TAKES_AN_OBJECT));
    let mut entering = Snippet::default();
    for (local, kind, _) in code.parameters() {
        entering = entering.load(kind, local).boxed(kind, additions).invoke(argument);
    }
    let entering =
        if code.method.is_static() { entering.null() } else { entering.load(Type::Object, 0) };
    let enter = additions.method(NOTER, "enter", "(Ljava/lang/Object;Ljava/lang/String;)V");
    let entering = entering.constant(additions.string(key)).invoke(enter).0;

    let result = match code.signature.result {
        Some(Type::Object) => Snippet::default().copy(Type::Object),
        _ => Snippet::default().null(),
    };
    let mut edits = CodeEdits::on_return(code, &result.invoke(returned));
    if code.method.is_constructor() {
        let delegating = (0..code.len()).filter(|&index| is_in(index, InitPhase::Delegating));
        let [index] = Vec::from_iter(delegating)[..] else { return None };
        edits.at[index].after = entering;
    } else {
        edits.prologue = entering;
    }
    let raised = Snippet::default().invoke(additions.method(NOTER, "raised", "()V"));
    let covers = ranges(code.len(), |index| is_in(index, InitPhase::Ready));
    edits.catch_alls.push(CatchAll { covers, is_before_super: false, code: raised.throw().0 });
    Some(edits)
}

/// A `finally` throws from a variable, and a probe's handler after its own call.
fn throws_a_new_exception(code: &Bytecode, index: usize) -> bool {
    let before = index.checked_sub(1).filter(|&at| matches!(code.op(at), Op::Invoke { .. }));
    let callee = before.and_then(|at| code.member(at));
    callee.is_some_and(|callee| !callee.class.starts_with("java/runsayer/"))
}

/// The method of `SearchedCall.java` to tell, if this one's result is not up to its arguments.
fn outside_influence(MemberRef { class, name, descriptor }: MemberRef) -> Option<&'static str> {
    match (class, name) {
        ("java/lang/System", "currentTimeMillis" | "nanoTime")
        | ("java/util/Calendar", "getInstance") => Some("readingClock"),
        ("java/util/Date", "<init>") if descriptor == "()V" => Some("readingClock"),
        (_, "now") if class.starts_with("java/time/") => Some("readingClock"),
        ("java/lang/Math", "random")
        | ("java/util/UUID", "randomUUID")
        | ("java/util/Collections", "shuffle") => Some("drawing"),
        _ => (class.starts_with("java/") && class.contains("Random") && name.starts_with("next"))
            .then_some("drawing"),
    }
}
