package java.runsayer;

import java.lang.reflect.Array;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.Deque;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;

/** Writes the first few items of an array, or of one of the JDK's collections. */
final class Containers {
    private static final int SEQUENCE = 15;
    private static final int SET = 16;
    private static final int MAP = 17;
    private static final int LAST = 20;

    private static final Comparator<Bytes> BY_CONTENT =
            new Comparator<Bytes>() {
                @Override
                public int compare(Bytes first, Bytes second) {
                    for (int i = 0; i < Math.min(first.length, second.length); i++) {
                        if (first.array[i] != second.array[i]) {
                            return (first.array[i] & 0xff) - (second.array[i] & 0xff);
                        }
                    }
                    return first.length - second.length;
                }
            };

    private Containers() {}

    static void write(Bytes out, Object value, Form form, Values.Depth depth) {
        int length = form.length(value);
        int tag = form.kind == Form.Kind.MAP ? MAP : form.kind == Form.Kind.SET ? SET : SEQUENCE;
        out.tag(tag).sized(form.name).varint(length);
        int shown = Math.min(length, depth.items);
        if (shown > 0) {
            if (tag == MAP) {
                entries(out, (Map<?, ?>) value, shown, shown == length, depth.inner);
            } else if (tag == SET) {
                members(out, (Collection<?>) value, shown == length ? shown : 0, depth.inner);
            } else if (form.kind == Form.Kind.SEQUENCE) {
                items(out, (Collection<?>) value, shown, length, depth.inner);
            } else {
                elements(out, form.items(value), shown, length, depth.inner);
            }
        }
        out.tag(Values.END);
    }

    private static void elements(
            Bytes out, Object array, int shown, int length, Values.Depth depth) {
        for (int i = 0; i < shown; i++) {
            Values.write(out, Array.get(array, i), depth);
        }
        if (shown < length) {
            Values.write(out.tag(LAST), Array.get(array, length - 1), depth);
        }
    }

    private static void items(
            Bytes out, Collection<?> items, int shown, int length, Values.Depth depth) {
        Iterator<?> iterator = items.iterator();
        for (int i = 0; i < shown; i++) {
            Values.write(out, iterator.next(), depth);
        }
        if (shown < length && items instanceof Deque) {
            Values.write(out.tag(LAST), ((Deque<?>) items).peekLast(), depth);
        } else if (shown < length && items instanceof List) {
            Values.write(out.tag(LAST), ((List<?>) items).get(length - 1), depth);
        }
    }

    /** A set's order may differ from run to run, so it shows all of its members or none. */
    private static void members(Bytes out, Collection<?> set, int shown, Values.Depth depth) {
        Bytes[] members = new Bytes[shown];
        Iterator<?> iterator = set.iterator();
        for (int i = 0; i < shown; i++) {
            Values.write(members[i] = new Bytes(), iterator.next(), depth);
        }
        writeAll(out, members, true);
    }

    private static void entries(
            Bytes out, Map<?, ?> map, int shown, boolean isWhole, Values.Depth depth) {
        Bytes[] entries = new Bytes[shown];
        Iterator<? extends Map.Entry<?, ?>> iterator = map.entrySet().iterator();
        for (int i = 0; i < shown; i++) {
            Map.Entry<?, ?> entry = iterator.next();
            Values.write(entries[i] = new Bytes(), entry.getKey(), depth);
            Values.write(entries[i], entry.getValue(), depth);
        }
        boolean hasOrder = map instanceof LinkedHashMap || map instanceof SortedMap;
        writeAll(out, entries, isWhole && !hasOrder);
    }

    private static void writeAll(Bytes out, Bytes[] pieces, boolean isSorted) {
        if (isSorted) {
            Arrays.sort(pieces, BY_CONTENT);
        }
        for (Bytes piece : pieces) {
            out.raw(piece.array, 0, piece.length);
        }
    }
}
