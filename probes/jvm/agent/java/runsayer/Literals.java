package java.runsayer;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

/** Writes the values that Java has literals for, and lists and sets of them. */
final class Literals {
    private static final int LONGEST = 4000;
    private static final int MOST_ITEMS = 1000;
    private static final int DEEPEST = 5;

    /** What {@code Object.toString} says of an array, a lambda or any other object. */
    private static final Pattern IDENTITY =
            Pattern.compile("[\\w$.\\[;/]*[A-Z$][\\w$;/]*@[0-9a-f]{5,8}\\b(?![.-]\\w)");

    private Literals() {}

    /** Null if it has none. One that is too long is cut, and ends in a digest. */
    static String of(Object value) {
        String text;
        try {
            text = of(value, 0);
        } catch (RuntimeException collectionFails) {
            return null;
        }
        return text == null || text.length() <= LONGEST
                ? text
                : text.substring(0, LONGEST) + "…" + digest(value, text);
    }

    /** A test can take that of a string again. */
    private static String digest(Object value, String text) {
        return Integer.toHexString((value instanceof String ? value : text).hashCode());
    }

    private static String of(Object value, int depth) {
        if (value == null || value instanceof Boolean || value instanceof Integer) {
            return String.valueOf(value);
        } else if (value instanceof String) {
            String text = (String) value;
            boolean mayHaveOne = text.length() <= LONGEST && text.contains("@");
            return JavaTypes.quoted(
                    mayHaveOne ? IDENTITY.matcher(text).replaceAll("<identity>") : text);
        } else if (value instanceof Character) {
            String text = JavaTypes.quoted(value.toString());
            return "'" + text.substring(1, text.length() - 1).replace("'", "\\'") + "'";
        } else if (value instanceof Long) {
            return value + "L";
        } else if (value instanceof Short || value instanceof Byte) {
            return (value instanceof Short ? "(short) " : "(byte) ") + value;
        } else if (value instanceof Double || value instanceof Float) {
            double number = ((Number) value).doubleValue();
            String name = number != number ? "NaN" : number > 0 ? "POSITIVE" : "NEGATIVE";
            return Double.isFinite(number)
                    ? value + (value instanceof Float ? "f" : "")
                    : value.getClass().getSimpleName() + "." + name.replace("IVE", "IVE_INFINITY");
        } else if ((value instanceof List || value instanceof Set) && depth < DEEPEST) {
            return ofItems((Collection<?>) value, depth);
        }
        return null;
    }

    /** A set is sorted, as its order does not count for {@code equals}. */
    private static String ofItems(Collection<?> values, int depth) {
        List<String> items = new ArrayList<>();
        for (Object value : values) {
            String item = of(value, depth + 1);
            if (item == null || items.size() == MOST_ITEMS) {
                return null;
            }
            items.add(value == null ? "(Object) null" : item);
        }
        if (values instanceof Set) {
            Collections.sort(items);
        }
        String list = "Arrays.asList(" + String.join(", ", items) + ")";
        return values instanceof Set ? "new HashSet<>(" + list + ")" : list;
    }
}
