package java.runsayer;

import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

/**
 * Adjusts what the JDK is about to start a process with. The process is told which test it belongs
 * to. A JVM gets the agent on its command line, since it would announce options from the
 * environment on its stderr, where the program may be reading.
 */
public final class ChildProcess {
    private static final String ALL_OPTIONS = "JAVA_TOOL_OPTIONS";

    /** The recorder's part of those: a quoted option, and then others after spaces. */
    private static final String OWN_OPTIONS = "RUNSAYER_JVM_OPTIONS";

    /** The JDK's programs that pass an option on to their JVM if it starts with {@code -J}. */
    private static final List<String> TOOLS =
            Arrays.asList(
                    "jar jarsigner javac javadoc javap jcmd jdeps jlink jmod jps jstack keytool"
                            .split(" "));

    private String[] words;

    /** Null stands for this process's own environment. */
    private Map<String, String> variables;

    private final String folder;

    private ChildProcess(String[] words, Map<String, String> variables, String folder) {
        this.words = words;
        this.variables = variables;
        this.folder = folder;
    }

    public static ChildProcess of(String[] words, Map<String, String> variables, String folder) {
        ChildProcess child = new ChildProcess(words, variables, folder);
        try {
            String own = (variables == null ? System.getenv() : variables).get(OWN_OPTIONS);
            if (own != null) {
                child.variables = copy(variables);
                child.giveAgent(own);
                child.giveTest();
            }
            return child;
        } catch (RuntimeException leftAsItIs) {
            return new ChildProcess(words, variables, folder);
        }
    }

    public static String[] words(ChildProcess child) {
        return child.words;
    }

    public static Map<String, String> variables(ChildProcess child) {
        return child.variables;
    }

    public static String folder(ChildProcess child) {
        return child.folder;
    }

    private void giveAgent(String own) {
        String prefix = optionPrefix(words[0], folder);
        String all = variables.getOrDefault(ALL_OPTIONS, "");
        if (prefix != null) {
            List<String> extended = new ArrayList<>(Arrays.asList(words));
            String[] options = own.substring(1).split("\" ");
            extended.add(1, prefix + options[0]);
            for (String option : options[1].split(" ")) {
                extended.add(2, prefix + option);
            }
            words = extended.toArray(new String[0]);
            if (all.equals(own)) {
                variables.remove(ALL_OPTIONS);
            } else if (all.contains(own)) {
                variables.put(ALL_OPTIONS, all.replace(own + " ", "").replace(own, ""));
            }
        } else if (!(all + System.getenv(ALL_OPTIONS)).contains(own)) {
            // This JVM got the agent on its command line, and the process may start another.
            variables.put(ALL_OPTIONS, all.isEmpty() ? own : own + " " + all);
        }
    }

    private void giveTest() {
        ThreadState thread = ThreadState.current();
        TestScope served = thread.pauses > 0 ? null : thread.scopes.served();
        boolean isOwnThread = served == thread.scopes.scope();
        Long token = served == null ? null : served.tokenForAProcess(isOwnThread);
        if (token != null) {
            variables.put(Wire.TEST_VARIABLE, token.toString());
        }
    }

    /** The JDK takes only its own kind of map. That keeps the bytes of what is not put in anew. */
    private static Map<String, String> copy(Map<String, String> given) {
        Map<String, String> copy = new ProcessBuilder().environment();
        if (given != null) {
            copy.keySet().retainAll(given.keySet());
            for (Map.Entry<String, String> variable : given.entrySet()) {
                if (!variable.getValue().equals(copy.get(variable.getKey()))) {
                    copy.put(variable.getKey(), variable.getValue());
                }
            }
        }
        return copy;
    }

    /** Null unless the program is one of the JDK's. A script of the same name is not. */
    private static String optionPrefix(String program, String folder) {
        String name = new File(program).getName();
        String prefix = name.equals("java") ? "" : TOOLS.contains(name) ? "-J" : null;
        if (prefix == null) {
            return null;
        }
        String searched = program.contains("/") ? "." : System.getenv().getOrDefault("PATH", "");
        for (String entry : searched.split(":")) {
            File file = program.startsWith("/") ? new File(program) : new File(entry, program);
            file = file.isAbsolute() ? file : new File(folder, file.getPath());
            if (file.isFile() && file.canExecute()) {
                return isCompiled(file) ? prefix : null;
            }
        }
        return null;
    }

    private static boolean isCompiled(File program) {
        try (InputStream in = new FileInputStream(program)) {
            return in.read() == 0x7f && in.read() == 'E';
        } catch (IOException unreadable) {
            return false;
        }
    }
}
