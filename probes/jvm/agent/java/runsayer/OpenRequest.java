package java.runsayer;

import static java.runsayer.Reflection.call;

import java.io.IOException;
import java.runsayer.Wire.CallStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;

/** An HTTP request, from its arrival until its response is complete. */
final class OpenRequest {
    private static final int SERVER_ERROR = 500;

    /** Where servers keep the exception that they answer with an error page. */
    private static final String[] EXCEPTION_ATTRIBUTES = {
        "jakarta.servlet.error.exception",
        "javax.servlet.error.exception",
        "org.eclipse.jetty.server.error_exception"
    };

    /** By each of the server's objects that stands for it. */
    private static final Map<Object, OpenRequest> BY_KEY = new IdentityHashMap<>();

    private static final AtomicLong NUMBERS = new AtomicLong();

    final HttpMessage request = new HttpMessage();
    final HttpMessage response = new HttpMessage();

    /** The server's own objects. */
    final Object serversRequest;

    Object serversResponse;

    private final CallRun run;
    private final List<Object> keys = new ArrayList<>();
    private final long number = NUMBERS.incrementAndGet();
    private final Object method;
    private final Object path;
    private final Object query;
    private Throwable exception;

    private OpenRequest(Object serversRequest, Object query) throws IOException {
        this.serversRequest = serversRequest;
        Object uri = call(serversRequest, "getRequestURI");
        Object jettys = uri == null ? call(serversRequest, "getHttpURI") : null;
        method = call(serversRequest, "getMethod");
        path = uri == null ? call(jettys, "getPath") : uri;
        this.query = uri == null ? call(jettys, "getQuery") : query;
        request.readHeaders(serversRequest);
        run = CallPool.take();
    }

    /** Null if it is left out for lack of room. */
    static OpenRequest begin(Object request, Object response, Object query, Object... keys)
            throws IOException {
        OpenRequest open = new OpenRequest(request, query);
        if (open.run == null) {
            return null;
        }
        open.serversResponse = response;
        CopyingStream.install();
        if (open.run.isWatched) {
            open.run.start(open.head().put('}'));
        }
        open.keys.add(open.run);
        open.keys.addAll(Arrays.asList(keys));
        synchronized (BY_KEY) {
            for (Object key : open.keys) {
                BY_KEY.put(key, open);
            }
        }
        return open;
    }

    /** Null if there is none. */
    static OpenRequest of(Object key) {
        synchronized (BY_KEY) {
            return key == null ? null : BY_KEY.get(key);
        }
    }

    /** What this thread does belongs to the request, until the hooked method ends. */
    MethodEnd enter() {
        if (ThreadState.current().served() == run) {
            return null;
        }
        ThreadState.current().switchTo(run);
        return LEAVE;
    }

    static final MethodEnd LEAVE =
            new MethodEnd() {
                @Override
                public void end(Object result) {
                    ThreadState.current().switchTo(null);
                }
            };

    /** Some servers forget the exception once its page is written. */
    void noteException() {
        for (int i = 0; i < EXCEPTION_ATTRIBUTES.length && exception == null; i++) {
            Object found = call(serversRequest, "getAttribute", EXCEPTION_ATTRIBUTES[i]);
            exception = found instanceof Throwable ? (Throwable) found : null;
        }
    }

    /** Takes what has been thrown in place of a response, or null. Does nothing the second time. */
    void end(Throwable thrown) {
        synchronized (BY_KEY) {
            if (BY_KEY.get(run) != this) {
                return;
            }
            for (Object key : keys) {
                BY_KEY.remove(key, this);
            }
        }
        if (ThreadState.current().run == run) {
            ThreadState.current().switchTo(null);
        }
        JsonText input = head();
        request.body.writeTo(input, request.isWhole());
        input.put('}');

        Object status = thrown == null ? call(serversResponse, "getStatus") : null;
        if (status != null && (Integer) status >= SERVER_ERROR) {
            noteException();
            thrown = exception;
        }
        JsonText result = new JsonText().put('{');
        if (thrown != null) {
            thrown = unwrapped(thrown);
            String message = JdkValues.messageOf(thrown);
            result.key("raised").string(WholeReader.nameOf(thrown.getClass()));
            result.key("message").string(message == null ? "" : message);
        }
        if (status != null) {
            writeResponse((Integer) status, result);
        }
        long error = thrown == null ? 0 : CallRun.errorOf(thrown);
        run.end(input, CallStream.LATE_INPUT, input, result.put('}'), error);
    }

    private static Throwable unwrapped(Throwable thrown) {
        boolean isAWrapper = thrown.getClass().getName().endsWith("ServletException");
        return isAWrapper && thrown.getCause() != null ? thrown.getCause() : thrown;
    }

    private JsonText head() {
        JsonText json = new JsonText().put('{');
        json.key("number").integer(number);
        json.key("method").string(String.valueOf(method)).key("path").string(String.valueOf(path));
        if (query != null && !query.equals("")) {
            json.key("query").string(query.toString());
        }
        json.key("headers").put('{');
        for (Map.Entry<String, String> header : request.headers.entrySet()) {
            json.key(header.getKey()).string(header.getValue());
        }
        return json.put('}');
    }

    private void writeResponse(int status, JsonText json) {
        response.readHeaders(serversResponse);
        // Tomcat compresses a body only after it has been seen here.
        if (!response.body.isGzip()) {
            response.headers.remove("content-encoding", "gzip");
        }
        json.key("status").integer(status).key("headers").put('[');
        for (Map.Entry<String, String> header : response.headers.entrySet()) {
            for (String value : header.getValue().split("\n")) {
                json.separate().put('[').string(header.getKey()).put(',').string(value).put(']');
            }
        }
        json.put(']');
        // A large file may go straight from the disk to the socket.
        if (!"HEAD".equals(method) && status != 204 && status != 304) {
            response.body.writeTo(json, response.body.length() >= response.declaredLength());
        }
    }
}
