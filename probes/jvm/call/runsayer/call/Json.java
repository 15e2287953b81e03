package runsayer.call;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** JSON as maps, arrays of objects, strings, booleans, null and {@link Numeral}s. */
public final class Json {
    private static final int DIGITS_THAT_FIT_A_LONG = 18;

    private final String text;
    private int at;

    /** A number as it is written, so that no digit is lost before its type is known. */
    public static final class Numeral {
        private final String digits;

        public Numeral(String digits) {
            this.digits = digits;
        }

        public boolean isInteger() {
            return digits.indexOf('.') < 0 && digits.indexOf('e') < 0 && digits.indexOf('E') < 0;
        }

        public Number value() {
            if (!isInteger()) {
                return Double.valueOf(digits);
            }
            boolean isLong = digits.length() <= DIGITS_THAT_FIT_A_LONG;
            return isLong ? Long.valueOf(digits) : new BigInteger(digits);
        }

        @Override
        public String toString() {
            return digits;
        }
    }

    private Json(String text) {
        this.text = text;
    }

    /** Throws an IllegalArgumentException for what is not JSON. */
    public static Object read(String text) {
        Json json = new Json(text + "\0");
        try {
            Object value = json.value();
            json.expect('\0');
            return value;
        } catch (IndexOutOfBoundsException cutShort) {
            throw new IllegalArgumentException(cutShort);
        }
    }

    /** Null stands for a NaN, and 1e999 for infinity. The spaces are those that Python writes. */
    public static String write(Object value) {
        StringBuilder out = new StringBuilder();
        write(value, out);
        return out.toString();
    }

    public static Map<String, Object> object(Object... namesAndValues) {
        Map<String, Object> object = new LinkedHashMap<>();
        for (int i = 0; i < namesAndValues.length; i += 2) {
            object.put((String) namesAndValues[i], namesAndValues[i + 1]);
        }
        return object;
    }

    private Object value() {
        if (takes('[')) {
            List<Object> items = new ArrayList<>();
            while (hasNext(']', items.isEmpty())) {
                items.add(value());
            }
            return items.toArray();
        } else if (takes('{')) {
            Map<String, Object> fields = new LinkedHashMap<>();
            while (hasNext('}', fields.isEmpty())) {
                expect('"');
                String name = string();
                expect(':');
                fields.put(name, value());
            }
            return fields;
        }
        return takes('"') ? string() : word();
    }

    private Object word() {
        int start = at;
        while (Character.isLetterOrDigit(text.charAt(at)) || "+-.".indexOf(text.charAt(at)) >= 0) {
            at++;
        }
        String word = text.substring(start, at);
        if (word.equals("null")) {
            return null;
        } else if (word.equals("true") || word.equals("false")) {
            return Boolean.valueOf(word);
        }
        // It refuses what is no number.
        new BigDecimal(word);
        return new Numeral(word);
    }

    private boolean takes(char wanted) {
        while (" \t\r\n".indexOf(text.charAt(at)) >= 0) {
            at++;
        }
        boolean isNext = text.charAt(at) == wanted;
        at += isNext ? 1 : 0;
        return isNext;
    }

    private void expect(char wanted) {
        if (!takes(wanted)) {
            throw new IllegalArgumentException("no " + wanted + " at " + at);
        }
    }

    private boolean hasNext(char end, boolean isFirst) {
        if (takes(end)) {
            return false;
        } else if (!isFirst) {
            expect(',');
        }
        return true;
    }

    /** After its opening quote. */
    private String string() {
        StringBuilder out = new StringBuilder();
        for (; text.charAt(at) != '"'; at++) {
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
                separator = ", ";
            }
            out.append(']');
        } else if (value instanceof Map) {
            String separator = "";
            out.append('{');
            for (Map.Entry<?, ?> entry : ((Map<?, ?>) value).entrySet()) {
                write(entry.getKey(), out.append(separator));
                write(entry.getValue(), out.append(": "));
                separator = ", ";
            }
            out.append('}');
        } else {
            out.append(value);
        }
    }

    private static void quote(String text, StringBuilder out) {
        out.append('"');
        for (int at = 0; at < text.length(); at += Character.charCount(text.codePointAt(at))) {
            int letter = text.codePointAt(at);
            int escape = "\b\f\n\r\t\"\\".indexOf(letter);
            if (escape >= 0) {
                out.append('\\').append("bfnrt\"\\".charAt(escape));
            } else if (letter < ' ' || Character.getType(letter) == Character.SURROGATE) {
                out.append(String.format("\\u%04x", letter));
            } else {
                out.appendCodePoint(letter);
            }
        }
        out.append('"');
    }
}
