package java.runsayer;

import static java.runsayer.Reflection.call;

import java.io.IOException;
import java.io.InputStream;
import java.net.URLEncoder;
import java.util.Map;
import java.util.StringJoiner;
import java.util.function.Consumer;

/**
 * Follows requests through Tomcat, Jetty and Spring's MockMvc, by the events of {@code hooks.rs}.
 *
 * <p>Bodies are copied as they pass, so the application has the server's own objects. What it left
 * unread is read only when the server is about to throw it away.
 */
final class Servers {
    private static final String JETTY_REQUEST = "org.eclipse.jetty.server.Request";

    static MethodEnd onEvent(String event, Object self, Object[] arguments) throws Exception {
        switch (event) {
            case "tomcat.dispatch":
                return dispatchInTomcat(arguments[0], arguments[1]);
            case "jetty.request":
                return arguments[1] == null
                        ? beginInJetty(arguments[0])
                        : beginInJetty12(arguments[0], arguments[1]);
            case "mock.chain":
                return dispatchInMockMvc(arguments[0], arguments[1]);
            case "jetty12.dispatch":
                return enter(OpenRequest.of(coreRequestOf(self)));
            case "jetty12.write":
                writeInJetty12(self, arguments[1]);
                return null;
            case "jetty12.finish":
                ((OpenRequest) self).end(null);
                return null;
            case "jetty12.discard":
                readRestInJetty12(self);
                return null;
            case "jetty.dispatch":
                // The request may begin within this one.
                enter(OpenRequest.of(self));
                return OpenRequest.LEAVE;
            default:
                OpenRequest open = OpenRequest.of(self);
                return open == null ? null : onEvent(event, open, self, arguments);
        }
    }

    private static MethodEnd onEvent(
            String event, OpenRequest open, Object self, Object[] arguments) {
        switch (event) {
            case "tomcat.write":
                open.response.body.add(arguments[0]);
                return null;
            case "jetty.write":
                open.noteException();
                open.response.body.add(arguments[1]);
                return null;
            case "jetty.discard":
                readRest(open, (InputStream) self);
                return null;
            case "jetty.finish":
                readRest(open, (InputStream) call(open.serversRequest, "getHttpInput"));
                open.end(null);
                return null;
            case "tomcat.recycle":
                open.end(null);
                return null;
            default:
                return new Ending(event, open, arguments);
        }
    }

    /** For the events that need a method's result. */
    private static final class Ending implements MethodEnd {
        private final String event;
        private final OpenRequest open;
        private final Object[] arguments;

        Ending(String event, OpenRequest open, Object... arguments) {
            this.event = event;
            this.open = open;
            this.arguments = arguments;
        }

        @Override
        public void end(Object result) {
            HttpBody body = open.request.body;
            if (event.equals("tomcat.read")) {
                addFromTomcat(body, arguments[0], result);
            } else if (event.equals("tomcat.finish")) {
                readRestInTomcat(open);
                open.end(null);
            } else if (event.equals("mock.chain")) {
                endInMockMvc(open, result);
            } else if (event.equals("jetty12.read")) {
                body.add(call(result, "getByteBuffer"));
                body.hasEnded |= Boolean.TRUE.equals(call(result, "isLast"));
            } else if (arguments[0] instanceof byte[] && result instanceof Integer) {
                body.hasEnded |= (Integer) result < 0;
                int count = Math.max((Integer) result, 0);
                body.add((byte[]) arguments[0], (Integer) arguments[1], count);
            }
        }
    }

    private static MethodEnd enter(OpenRequest open) {
        return open == null ? null : open.enter();
    }

    private static OpenRequest begin(Object request, Object response, Object... keys)
            throws IOException {
        return OpenRequest.begin(request, response, call(request, "getQueryString"), keys);
    }

    /** An asynchronous request is dispatched more than once. */
    private static MethodEnd dispatchInTomcat(Object request, Object response) throws IOException {
        OpenRequest open = OpenRequest.of(response);
        if (open == null && String.valueOf(call(request, "getDispatcherType")).equals("REQUEST")) {
            Object in = call(request, "getCoyoteRequest");
            open = begin(request, response, response, in, call(response, "getCoyoteResponse"));
        }
        return enter(open);
    }

    /** Says whether there was anything. */
    private static boolean addFromTomcat(HttpBody body, Object handler, Object count) {
        boolean hasBytes = count instanceof Integer && (Integer) count > 0;
        body.add(hasBytes ? call(handler, "getByteBuffer") : null);
        body.hasEnded |= count instanceof Integer && (Integer) count < 0;
        return hasBytes;
    }

    private static void readRestInTomcat(OpenRequest open) {
        for (boolean hasRead = true; hasRead && open.request.hasMoreToCome(); ) {
            Object handler = Reflection.field(open.serversRequest, "inputBuffer");
            Object count = call(call(open.serversRequest, "getCoyoteRequest"), "doRead", handler);
            hasRead = addFromTomcat(open.request.body, handler, count);
        }
    }

    /** The thread stays in it until the channel has been handled, error page and all. */
    private static MethodEnd beginInJetty(Object channel) throws IOException {
        Object request = call(channel, "getRequest");
        if (OpenRequest.of(channel) == null) {
            Object input = call(request, "getHttpInput");
            enter(begin(request, call(channel, "getResponse"), channel, input));
        }
        return null;
    }

    private static void readRest(OpenRequest open, InputStream in) {
        try {
            for (int count = 1; count > 0 && open.request.hasMoreToCome(); ) {
                byte[] piece = new byte[8192];
                count = in.read(piece);
                open.request.body.add(piece, 0, Math.max(count, 0));
                open.request.body.hasEnded |= count < 0;
            }
        } catch (IOException | RuntimeException cutOff) {
            // The run says that the body was not read to its end.
        }
    }

    private static MethodEnd beginInJetty12(Object request, Object response) throws Exception {
        final OpenRequest open = begin(request, response, unwrapped(request));
        if (open == null) {
            return null;
        }
        Consumer<Throwable> listener =
                new Consumer<Throwable>() {
                    @Override
                    public void accept(Throwable failure) {
                        Hooks.notify("jetty12.finish", open, null, null, null, null);
                    }
                };
        Class<?> type = Class.forName(JETTY_REQUEST, false, request.getClass().getClassLoader());
        type.getMethod("addCompletionListener", type, Consumer.class)
                .invoke(null, request, listener);
        return open.enter();
    }

    private static Object coreRequestOf(Object channel) {
        Object core = call(channel, "getCoreRequest");
        return unwrapped(core == null ? call(channel, "getRequest") : core);
    }

    private static Object unwrapped(Object request) {
        Object inner = call(request, "getWrapped");
        return inner == null ? request : unwrapped(inner);
    }

    /** An error page is written to a response of its own. */
    private static void writeInJetty12(Object response, Object buffer) {
        OpenRequest open = OpenRequest.of(unwrapped(call(response, "getRequest")));
        if (open != null) {
            open.serversResponse = response;
            open.noteException();
            open.response.body.add(buffer);
        }
    }

    /** Only the thread that handles the request may be kept waiting. */
    private static void readRestInJetty12(Object self) throws ReflectiveOperationException {
        OpenRequest open = OpenRequest.of(ThreadState.current().served());
        if (open != null && open.request.hasMoreToCome()) {
            ClassLoader loader = self.getClass().getClassLoader();
            Class<?> source = Class.forName("org.eclipse.jetty.io.Content$Source", false, loader);
            Object request = unwrapped(open.serversRequest);
            readRest(
                    open,
                    (InputStream) source.getMethod("asInputStream", source).invoke(null, request));
        }
    }

    private static MethodEnd dispatchInMockMvc(Object request, Object response) throws IOException {
        if (ThreadState.current().served() != null) {
            return null;
        }
        OpenRequest open = OpenRequest.of(request);
        if (open == null) {
            byte[] body = (byte[]) call(request, "getContentAsByteArray");
            Object query = call(request, "getQueryString");
            query = query == null && body == null ? parametersOf(request) : query;
            open = OpenRequest.begin(request, response, query, request);
            if (open != null && body != null) {
                open.request.body.add(body, 0, body.length);
                open.request.body.hasEnded = true;
            }
        }
        return enter(open) == null ? null : new Ending("mock.chain", open);
    }

    /** A test may give them with no query. */
    private static String parametersOf(Object request) throws IOException {
        StringJoiner query = new StringJoiner("&");
        for (Map.Entry<?, ?> named : ((Map<?, ?>) call(request, "getParameterMap")).entrySet()) {
            for (String value : (String[]) named.getValue()) {
                String name = URLEncoder.encode((String) named.getKey(), "UTF-8");
                query.add(value == null ? name : name + "=" + URLEncoder.encode(value, "UTF-8"));
            }
        }
        return query.toString();
    }

    private static void endInMockMvc(OpenRequest open, Object thrown) {
        ThreadState.current().switchTo(null);
        if (thrown != null || !Boolean.TRUE.equals(call(open.serversRequest, "isAsyncStarted"))) {
            byte[] body = (byte[]) call(open.serversResponse, "getContentAsByteArray");
            if (body != null) {
                open.response.body.add(body, 0, body.length);
            }
            open.end((Throwable) thrown);
        }
    }
}
