package java.runsayer;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.runsayer.Term.MadeObject;
import java.runsayer.TestScope.ThreadScopes;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Notes the calls that lead into changed code, for a search to start from. The project's methods
 * call it once {@code searching.rs} has rewritten them. Nothing is ever thrown from here.
 *
 * <p>This run is compared with nothing, so it may keep objects alive and be slow.
 */
public final class CallNoter {
    /** So many calls are looked at in one test, and in a command without tests. */
    private static final int MOST_IN_A_TEST = 20_000;

    private static final int MOST_IN_A_COMMAND = 500_000;

    /** Of one method in one test: so many calls are noted, and so many that miss the change. */
    private static final int MOST_NOTED = 40;

    private static final int MOST_AS_MATERIAL = 2;

    /** Of a deep stack, only so many calls at each end are noted. */
    private static final int ENDS = 4;

    /** A recipe with longer JSON does not replace a shorter one. */
    private static final int LONG_RECIPE = 6000;

    /** Null if the command has no tests. */
    private static final Set<String> TESTS = wantedTests();

    private static final ThreadLocal<CallNoter> CURRENT = ThreadLocal.withInitial(CallNoter::new);

    private static volatile long calls;

    private final List<Object> arguments = new ArrayList<>();
    private final List<OpenCall> stack = new ArrayList<>();

    /** How many calls are open above the stack, which are not looked at. */
    private int unwatched;

    private boolean isBusy;
    private TestScope scope;
    private int left = TESTS == null ? MOST_IN_A_COMMAND : MOST_IN_A_TEST;

    /** The latest object whose constructor reached the change. One that called it begins later. */
    private Object constructedInChange;

    private static final class OpenCall {
        NotedMethod method;
        Object receiver;
        long start;

        /** Null where a value has no term. */
        Term step;

        Term call;
        boolean reachesChange;
    }

    private CallNoter() {}

    public static void argument(Object value) {
        try {
            CallNoter noter = CURRENT.get();
            if (!noter.isBusy) {
                noter.arguments.add(value);
            }
        } catch (Throwable ignored) {
        }
    }

    /** A constructor calls it after its {@code super(…)} or {@code this(…)}. */
    public static void enter(Object receiver, String key) {
        CallNoter noter = CURRENT.get();
        int depth = noter.stack.size();
        boolean wasBusy = noter.isBusy;
        noter.isBusy = true;
        try {
            if (!wasBusy && noter.unwatched == 0 && noter.isWatching()) {
                noter.open(receiver, NotedMethod.of(key));
            }
        } catch (Throwable ignored) {
        } finally {
            noter.unwatched += noter.stack.size() == depth ? 1 : 0;
            noter.isBusy = wasBusy;
            if (!wasBusy) {
                noter.arguments.clear();
            }
        }
    }

    /** The result is null unless it is an object. */
    public static void returned(Object result) {
        CURRENT.get().leave(result, true);
    }

    public static void raised() {
        CURRENT.get().leave(null, false);
    }

    private static Set<String> wantedTests() {
        String file = System.getenv("RUNSAYER_ONLY_TESTS");
        try {
            byte[] names = file == null ? null : Files.readAllBytes(Paths.get(file));
            return names == null
                    ? null
                    : new HashSet<>(Arrays.asList(new String(names, UTF_8).split("\0")));
        } catch (IOException recorderHasGone) {
            return new HashSet<>();
        }
    }

    /** Fixtures are watched too, since they make the objects that tests use. */
    private boolean isWatching() throws IOException {
        NotedMethod.describeChangedClasses();
        TestScope now = TESTS == null || !stack.isEmpty() ? scope : ThreadScopes.current().served();
        if (now != scope) {
            scope = now;
            boolean isWanted = now == null || !now.isTest || TESTS.contains(now.runName());
            left = isWanted ? MOST_IN_A_TEST : 0;
            if (isWanted) {
                NotedMethod.resetCounts();
                TermWriter.makeRoom();
            }
        }
        return left > 0 && left-- > 0;
    }

    private void open(Object receiver, NotedMethod method) throws IOException {
        OpenCall opened = new OpenCall();
        opened.method = method;
        opened.receiver = receiver;
        opened.start = ++calls;
        stack.add(opened);
        Callee callee = method.callee;
        if (callee != null) {
            Class<?> owner = callee.code.getDeclaringClass();
            Term on = callee.needsReceiver ? TermWriter.of(receiver, "") : Term.name(owner);
            boolean isOfSubclass = callee.isConstructor() && receiver.getClass() != owner;
            opened.step = on == null || isOfSubclass ? null : TermWriter.step(callee, arguments);
            if (opened.step != null && on.length + opened.step.length < TermWriter.LONGEST_CALL) {
                method.describe(stack.size() == 1);
                opened.call = Term.call(on, opened.step);
            }
        }
        boolean isConstructor = callee != null && callee.isConstructor();
        if (method.hasChanged || isConstructor && receiver == constructedInChange) {
            for (int at = 0; at < stack.size(); at++) {
                if ((at < ENDS || at >= stack.size() - ENDS) && !stack.get(at).reachesChange) {
                    stack.get(at).reachesChange = true;
                    note(stack.get(at));
                }
            }
        }
    }

    private void leave(Object result, boolean hasReturned) {
        if (unwatched > 0) {
            unwatched--;
            return;
        }
        try {
            OpenCall closed = stack.remove(stack.size() - 1);
            if (closed.reachesChange) {
                constructedInChange = closed.receiver;
            } else if (stack.isEmpty()) {
                note(closed);
            }
            if (hasReturned && closed.call != null) {
                remember(closed, result);
            }
        } catch (Throwable ignored) {
        }
    }

    private void remember(OpenCall closed, Object result) {
        Callee callee = closed.method.callee;
        if (callee.isConstructor()) {
            result = closed.receiver;
        } else if (callee.needsReceiver && !closed.method.isQuery && isFromOutside(closed)) {
            MadeObject earlier = TermWriter.recipeOf(closed.receiver);
            // What the project does to an object in private must not make all later calls private.
            if (earlier != null && (closed.step.isPublic || stack.isEmpty())) {
                TermWriter.remember(closed.receiver, earlier.after(closed.step));
            }
        }
        if (result == null
                || result instanceof Enum
                || result.getClass().getName().startsWith("java.lang.")) {
            return;
        }
        // Of the calls that made an object, the outermost is the likeliest to be meant for callers.
        MadeObject known = TermWriter.recipeOf(result);
        boolean isNew = known != null && (callee.isConstructor() || known.birth > closed.start);
        boolean isBetter =
                isNew
                        && (!known.isPublic
                                || closed.call.isPublic && closed.call.length < LONG_RECIPE);
        if (known == null || isBetter) {
            TermWriter.remember(
                    result, TermWriter.made(closed.call, result.getClass(), closed.start));
        }
    }

    /** A call that an object makes of itself is made again with the call around it. */
    private boolean isFromOutside(OpenCall closed) {
        for (OpenCall outer : stack) {
            if (outer.receiver == closed.receiver) {
                return false;
            }
        }
        return true;
    }

    private static void note(OpenCall opened) throws IOException {
        if (opened.call != null) {
            int count = ++opened.method.counts[opened.reachesChange ? 1 : 0];
            // A long loop's later turns are noted ever more rarely.
            if (count <= (opened.reachesChange ? MOST_NOTED : MOST_AS_MATERIAL)
                    || Integer.bitCount(count) == 1) {
                NotedCalls.addCall(opened.call, opened.reachesChange);
            }
        }
    }
}
