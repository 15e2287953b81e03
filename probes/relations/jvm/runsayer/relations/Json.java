package runsayer.relations;

import java.math.BigInteger;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** As much of JSON as requests and answers need. Null stands for NaN, and 1e999 for infinity. */
final class Json {
    private static final int DIGITS_THAT_FIT_A_LONG = 18;

    private final String text;
    private int at;

    private Json(String text) {
        this.text = text;
    }

    /** Requests come from runsayer, so they are well formed, and hold no objects. */
    static Object read(String text) {
        return new Json(text).value();
    }

    static String write(Object value) {
        StringBuilder out = new StringBuilder();
        write(value, out);
        return out.toString();
    }

    static Map<String, Object> object(Object... namesAndValues) {
        Map<String, Object> object = new LinkedHashMap<>();
        for (int i = 0; i < namesAndValues.length; i += 2) {
            object.put((String) namesAndValues[i], namesAndValues[i + 1]);
        }
        return object;
    }

    private Object value() {
        char first = peek();
        if (first == '[') {
            return array();
        } else if (first == '"') {
            return string();
        }
        int start = at;
        boolean isInteger = true;
        for (; ", ]".indexOf(text.charAt(at)) < 0; at++) {
            isInteger &= ".eE".indexOf(text.charAt(at)) < 0;
        }
        String word = text.substring(start, at);
        if (word.equals("null")) {
            return Double.NaN;
        } else if (!isInteger) {
            return Double.valueOf(word);
        }
        return word.length() > DIGITS_THAT_FIT_A_LONG ? new BigInteger(word) : Long.valueOf(word);
    }

    /** The start of the next value, or the end of an array. */
    private char peek() {
        while (text.charAt(at) == ' ' || text.charAt(at) == ',') {
            at++;
        }
        return text.charAt(at);
    }

    private Object[] array() {
        List<Object> items = new ArrayList<>();
        at++;
        while (peek() != ']') {
            items.add(value());
        }
        at++;
        return items.toArray();
    }

    private String string() {
        StringBuilder out = new StringBuilder();
        for (at++; text.charAt(at) != '"'; at++) {
            if (text.charAt(at) != '\\') {
                out.append(text.charAt(at));
            } else if (text.charAt(++at) == 'u') {
                out.append((char) Integer.parseInt(text.substring(at + 1, at + 5), 16));
                at += 4;
            } else {
                out.append("\b\f\n\r\t\"\\/".charAt("bfnrt\"\\/".indexOf(text.charAt(at))));
            }
        }
        at++;
        return out.toString();
    }

    private static void write(Object value, StringBuilder out) {
        if (value instanceof Double && !Double.isFinite((Double) value)) {
            double number = (Double) value;
            out.append(number > 0 ? "1e999" : number < 0 ? "-1e999" : "null");
        } else if (value instanceof String) {
            quote((String) value, out);
        } else if (value instanceof Object[]) {
            String separator = "";
            out.append('[');
            for (Object item : (Object[]) value) {
                write(item, out.append(separator));
                separator = ",";
            }
            out.append(']');
        } else if (value instanceof Map) {
            String separator = "";
            out.append('{');
            for (Map.Entry<?, ?> entry : ((Map<?, ?>) value).entrySet()) {
                write(entry.getKey(), out.append(separator));
                write(entry.getValue(), out.append(':'));
                separator = ",";
            }
            out.append('}');
        } else {
            out.append(value);
        }
    }

    private static void quote(String text, StringBuilder out) {
        out.append('"');
        for (char letter : text.toCharArray()) {
            if (letter < ' ') {
                out.append(String.format("\\u%04x", (int) letter));
            } else {
                out.append(letter == '"' || letter == '\\' ? "\\" : "").append(letter);
            }
        }
        out.append('"');
    }
}
