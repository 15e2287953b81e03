package java.runsayer;

import static java.runsayer.Reflection.call;

import java.util.Collection;
import java.util.Collections;
import java.util.Enumeration;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Locale;
import java.util.Map;

/** The headers and the body of a request or a response. */
final class HttpMessage {
    /** By their names in lower case. */
    final Map<String, String> headers = new LinkedHashMap<>();

    final HttpBody body = new HttpBody();

    /** From a request or response of the servlet API, or of Jetty's own. */
    void readHeaders(Object message) {
        Object names = call(message, "getHeaderNames");
        if (names != null) {
            for (Object name : new LinkedHashSet<>(items(names))) {
                String key = name.toString().toLowerCase(Locale.ROOT);
                // The same name may come in another case.
                headers.remove(key);
                for (Object value : items(call(message, "getHeaders", name))) {
                    add(key, value);
                }
            }
            return;
        }
        for (Object field : (Iterable<?>) call(message, "getHeaders")) {
            add((String) call(field, "getLowerCaseName"), call(field, "getValue"));
        }
    }

    private static Collection<?> items(Object all) {
        if (all instanceof Enumeration) {
            return Collections.list((Enumeration<?>) all);
        }
        return all == null ? Collections.emptyList() : (Collection<?>) all;
    }

    private void add(String name, Object value) {
        String earlier = headers.get(name);
        // A cookie that is set may have commas of its own.
        String joint = name.equals("cookie") ? "; " : name.equals("set-cookie") ? "\n" : ", ";
        headers.put(name, (earlier == null ? "" : earlier + joint) + (value == null ? "" : value));
    }

    /** Negative if it was not declared. */
    long declaredLength() {
        try {
            return Long.parseLong(headers.getOrDefault("content-length", "-1").trim());
        } catch (NumberFormatException malformed) {
            return -1;
        }
    }

    /** For a request. */
    boolean isWhole() {
        if (declaredLength() >= 0) {
            return body.length() >= declaredLength();
        }
        return body.hasEnded || body.length() == 0 && !headers.containsKey("transfer-encoding");
    }

    /** Whether more of a request is on its way. A client may be waiting to be asked for it. */
    boolean hasMoreToCome() {
        boolean isAwaited = headers.containsKey("expect") && body.length() == 0;
        return !isWhole() && !isAwaited && !body.hasEnded && !body.isTooLarge();
    }
}
