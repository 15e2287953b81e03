package java.runsayer;

import java.lang.reflect.Array;
import java.math.BigInteger;
import java.runsayer.WholeReader.Form;
import java.runsayer.Wire.Limits;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.SortedSet;

/** Writes arguments and results whole, in the JSON of {@code docs/calls.md}. */
final class TypedJson {
    /** The members of a set are sorted by this many of their levels. */
    private static final int LEVELS_TO_SORT_BY = 4;

    /** So few objects are searched one by one, which is quicker than giving each a hash. */
    private static final int MOST_LISTED = 32;

    /** A larger buffer is not kept for the next call. */
    private static final int MOST_KEPT_BYTES = 1 << 20;

    private static final RuntimeException TOO_LARGE = new IllegalStateException();
    private static final Place ROOT = new Place(null, null, 0);

    JsonText out = new JsonText();

    /** Null unless this one only writes what another sorts by. */
    private final TypedJson sorter;

    private final int deepest;
    private int end;
    private boolean mayChange;

    /** What has been written, in order, and where. */
    private final List<Object> seen = new ArrayList<>();

    private final List<Place> places = new ArrayList<>();
    private Map<Object, Place> manyPlaces;

    /** Where a value stands in the document: under a key, or else at an index. */
    private static final class Place {
        final Place parent;
        final String key;
        final int index;
        final int depth;

        Place(Place parent, String key, int index) {
            this.parent = parent;
            this.key = key;
            this.index = index;
            depth = parent == null ? 0 : parent.depth + 1;
        }

        Place below(String key) {
            return new Place(this, key, 0);
        }

        Place below(int index) {
            return new Place(this, null, index);
        }

        String pointer() {
            String step = key == null ? "" + index : key.replace("~", "~0").replace("/", "~1");
            return parent == null ? "" : parent.pointer() + "/" + step;
        }
    }

    /** A set's member or a map's entry. */
    private static final class Member implements Comparable<Member> {
        final Object key;
        final Object value;
        JsonText text;

        Member(Object key, Object value) {
            this.key = key;
            this.value = value;
        }

        @Override
        public int compareTo(Member other) {
            if (text == null) {
                return ((String) key).compareTo((String) other.key);
            }
            int byDigits = digits() - other.digits();
            return byDigits != 0 ? byDigits : ValueWriter.BY_CONTENT.compare(text, other.text);
        }

        private int digits() {
            int count = 0;
            while (count < text.length && '0' <= text.array[count] && text.array[count] <= '9') {
                count++;
            }
            return count;
        }
    }

    TypedJson() {
        this(null, Limits.WHOLE_VALUE_DEPTH);
    }

    private TypedJson(TypedJson sorter, int deepest) {
        this.sorter = sorter;
        this.deepest = deepest;
    }

    JsonText of(Object value) {
        begin();
        whole(value, ROOT);
        return finish();
    }

    JsonText ofFields(String[] names, Object[] values, int count) {
        begin().put('{');
        for (int i = 0; i < count; i++) {
            out.key(names[i]);
            whole(values[i], ROOT.below(names[i]));
        }
        out.put('}');
        return finish();
    }

    /** The program's own exception may keep in its fields what others have in their message. */
    JsonText ofRaised(Object thrown) {
        if (!(thrown instanceof Throwable)) {
            return ofFields(new String[] {"raised"}, new Object[] {thrown}, 1);
        }
        WholeReader reader = WholeReader.of(thrown.getClass());
        Map<String, Object> fields = new LinkedHashMap<>();
        if (TracedClass.isTraced(thrown.getClass().getName())) {
            for (int i = 0; i < reader.fields.size(); i++) {
                fields.put(reader.fieldNames.get(i), reader.fields.get(i).of(thrown));
            }
        }
        String message = JdkValues.messageOf((Throwable) thrown);
        String[] names = {"raised", "message", "fields"};
        Object[] values = {reader.name, message == null ? "" : message, fields};
        return ofFields(names, values, fields.isEmpty() ? 2 : 3);
    }

    /** Whether what was last written had a part that can change. */
    boolean mayChange() {
        return mayChange;
    }

    private JsonText begin() {
        if (out.array.length > MOST_KEPT_BYTES) {
            out = new JsonText();
        }
        mayChange = false;
        out.clear();
        return out;
    }

    /** The program's objects are not kept alive. */
    private JsonText finish() {
        forgetFrom(0);
        return out;
    }

    private void whole(Object value, Place at) {
        int start = out.length;
        int known = seen.size();
        end = start + Limits.WHOLE_VALUE_BYTES;
        try {
            write(value, at);
            needRoom(0);
        } catch (RuntimeException | StackOverflowError | OutOfMemoryError | LinkageError failure) {
            out.length = start;
            forgetFrom(known);
            boolean isLarge = failure == TOO_LARGE || failure instanceof VirtualMachineError;
            out.uncomparable(isLarge ? "too large" : "changed while it was read");
        }
    }

    private void needRoom(int bytes) {
        if (bytes > end - out.length) {
            throw TOO_LARGE;
        }
    }

    private void write(Object value, Place at) {
        if (value instanceof Integer || value instanceof Long) {
            out.integer(((Number) value).longValue());
        } else if (value instanceof String) {
            needRoom(((String) value).length());
            out.string((String) value);
        } else if (value == null || value instanceof Boolean) {
            out.put(String.valueOf(value));
        } else if (value instanceof Double || value instanceof Float) {
            double number = ((Number) value).doubleValue();
            if (Double.isFinite(number)) {
                out.fraction((Number) value);
            } else {
                String text = number > 0 ? "inf" : number < 0 ? "-inf" : "nan";
                typed("float").key("$value").string(text).put('}');
            }
        } else if (value instanceof Short
                || value instanceof Byte
                || value.getClass() == BigInteger.class) {
            out.put(value.toString());
        } else if (value instanceof Character) {
            out.string(value.toString());
        } else if (value instanceof Class) {
            typed("type").key("$name").string(((Class<?>) value).getName()).put('}');
        } else if (value instanceof Unread) {
            out.uncomparable(((Unread) value).reason);
        } else {
            needRoom(0);
            write(value, WholeReader.of(value.getClass()), at);
        }
    }

    private void write(Object value, WholeReader reader, Place at) {
        Form form = reader.form;
        if (form == Form.ENUM) {
            typed(reader.name).key("$name").string(((Enum<?>) value).name()).put('}');
        } else if (form == Form.TEXT) {
            mayChange |= value instanceof java.util.Date;
            typed(JdkValues.typeOf(value, reader.name));
            out.key("$value").string(JdkValues.textOf(value)).put('}');
        } else if (form == Form.VIEW) {
            write(reader.viewed.of(value), at);
        } else if (form == Form.UNREADABLE && !reader.isOwn) {
            out.uncomparable(reader.name);
        } else if (at.depth >= deepest) {
            out.uncomparable("nested too deeply");
        } else if (isNew(value, reader, at)) {
            if (reader.isOwn || form == Form.HOLDER || form == Form.FIELDS) {
                object(value, reader, at);
            } else {
                container(value, form, at);
            }
        }
    }

    private JsonText typed(String name) {
        return out.put("{\"$type\":").string(name);
    }

    /** Writes a reference, unless it is new. */
    private boolean isNew(Object value, WholeReader reader, Place at) {
        mayChange = true;
        if (reader.isFixed || reader.form == Form.ARRAY && Array.getLength(value) == 0) {
            return true;
        }
        Place first = (sorter == null ? this : sorter).placeOf(value);
        if (first != null) {
            out.put("{\"$ref\":").string(first.pointer()).put('}');
        } else if (sorter == null) {
            remember(value, at);
        }
        return first == null;
    }

    private Place placeOf(Object value) {
        if (manyPlaces != null) {
            return manyPlaces.get(value);
        }
        for (int i = 0; i < seen.size(); i++) {
            if (seen.get(i) == value) {
                return places.get(i);
            }
        }
        return null;
    }

    private void remember(Object value, Place at) {
        seen.add(value);
        places.add(at);
        if (manyPlaces != null) {
            manyPlaces.put(value, at);
        } else if (seen.size() > MOST_LISTED) {
            manyPlaces = new IdentityHashMap<>();
            for (int i = 0; i < seen.size(); i++) {
                manyPlaces.put(seen.get(i), places.get(i));
            }
        }
    }

    private void forgetFrom(int count) {
        for (int last = seen.size() - 1; last >= count; last--) {
            seen.remove(last);
            places.remove(last);
        }
        manyPlaces = null;
    }

    private void object(Object value, WholeReader reader, Place at) {
        boolean isEntry = value instanceof Map.Entry && !reader.isOwn;
        typed(isEntry ? "tuple" : reader.name);
        if (reader.form != Form.FIELDS) {
            out.key("$value");
            if (reader.form == Form.HOLDER) {
                write(JdkValues.contentOf(value), at.below("$value"));
            } else if (reader.form == Form.UNREADABLE) {
                out.uncomparable("what it inherits");
            } else {
                container(value, reader.form, at.below("$value"));
            }
        }
        for (int i = 0; i < reader.fields.size(); i++) {
            String name = reader.fieldNames.get(i);
            out.key(name);
            write(reader.fields.get(i).of(value), at.below(name));
        }
        out.put('}');
    }

    private void container(Object value, Form form, Place at) {
        if (value instanceof byte[]) {
            needRoom(((byte[]) value).length);
            out.bytes((byte[]) value, ((byte[]) value).length);
        } else if (value instanceof char[]) {
            needRoom(((char[]) value).length);
            typed("char[]").key("$value").string(new String((char[]) value)).put('}');
        } else if (form == Form.ARRAY) {
            out.put('[');
            for (int i = 0, count = Array.getLength(value); i < count; i++) {
                item(itemOf(value, i), at, i);
            }
            out.put(']');
        } else if (form == Form.LIST) {
            int index = 0;
            out.put('[');
            for (Object item : (Collection<?>) value) {
                item(item, at, index++);
            }
            out.put(']');
        } else if (form == Form.SET) {
            set((Collection<?>) value, at);
        } else {
            map((Map<?, ?>) value, at);
        }
    }

    /** Reflection takes many times as long, so it is left to the rarer types. */
    private static Object itemOf(Object array, int index) {
        if (array instanceof Object[]) {
            return ((Object[]) array)[index];
        } else if (array instanceof int[]) {
            return ((int[]) array)[index];
        }
        return array instanceof double[] ? ((double[]) array)[index] : Array.get(array, index);
    }

    private void item(Object item, Place list, int index) {
        needRoom(0);
        out.separate();
        write(item, list.below(index));
    }

    private void set(Collection<?> set, Place at) {
        List<Member> members = new ArrayList<>();
        for (Object member : set) {
            members.add(new Member(member, null));
        }
        if (!(set instanceof LinkedHashSet || set instanceof SortedSet || set instanceof EnumSet)) {
            sortByContent(members, at);
        }
        Place items = at.below("$value");
        typed("set").key("$value").put('[');
        for (int i = 0; i < members.size(); i++) {
            item(members.get(i).key, items, i);
        }
        out.put("]}");
    }

    private void map(Map<?, ?> map, Place at) {
        List<Member> entries = new ArrayList<>();
        boolean hasPlainKeys = true;
        for (Map.Entry<?, ?> entry : map.entrySet()) {
            Object key = entry.getKey();
            hasPlainKeys &= key instanceof String && !((String) key).startsWith("$");
            entries.add(new Member(key, entry.getValue()));
        }
        hasPlainKeys &= !(map instanceof IdentityHashMap);
        boolean hasOrder =
                map instanceof LinkedHashMap || map instanceof SortedMap || map instanceof EnumMap;
        if (hasPlainKeys) {
            if (!hasOrder) {
                Collections.sort(entries);
            }
            out.put('{');
            for (Member entry : entries) {
                needRoom(0);
                out.key((String) entry.key);
                write(entry.value, at.below((String) entry.key));
            }
            out.put('}');
            return;
        } else if (!hasOrder) {
            sortByContent(entries, at);
        }
        Place pairs = at.below("$value");
        typed("map").key("$value").put('[');
        for (int i = 0; i < entries.size(); i++) {
            out.separate().put('[');
            item(entries.get(i).key, pairs.below(i), 0);
            item(entries.get(i).value, pairs.below(i), 1);
            out.put(']');
        }
        out.put("]}");
    }

    /** The order of hashes may differ from one JVM to the next. */
    private void sortByContent(List<Member> members, Place at) {
        if (members.size() < 2) {
            return;
        }
        int levels = sorter == null ? at.depth + LEVELS_TO_SORT_BY : deepest;
        TypedJson writer = new TypedJson(sorter == null ? this : sorter, levels);
        writer.end = end - out.length;
        for (Member member : members) {
            writer.write(member.key, at.below(0));
            writer.out.put(' ');
            writer.write(member.value, at.below(0));
            writer.end -= writer.out.length;
            writer.needRoom(0);
            member.text = new JsonText();
            member.text.array = Arrays.copyOf(writer.out.array, writer.out.length);
            member.text.length = writer.out.length;
            writer.out.clear();
        }
        Collections.sort(members);
    }
}
