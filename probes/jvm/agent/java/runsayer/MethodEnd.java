package java.runsayer;

import java.io.IOException;

/** What is to be done when a hooked method of a test framework or a web server ends. */
interface MethodEnd {
    /** Takes what the method returned or threw. */
    void end(Object result) throws IOException;
}
