package java.runsayer;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.Calendar;
import java.util.List;
import java.util.Optional;

/** Writes a sampled value in the wire's form. The bound on depth is also what ends a cycle. */
final class Values {
    /** Stands for what is not looked into. */
    static final Object OPAQUE = new Object();

    static final int END = 21;

    private static final int UNREADABLE = 0;
    private static final int NULL = 1;
    private static final int FALSE = 2;
    private static final int TRUE = 3;
    private static final int INT = 4;
    private static final int BIG_INT = 5;
    private static final int FLOAT = 6;
    private static final int DECIMAL = 7;
    private static final int TEXT = 8;
    private static final int BYTES = 9;
    private static final int ENUM = 14;
    private static final int OBJECT = 18;
    private static final int FIELD = 19;

    private static final int MOST_BITS = 1024;

    /** Counting the characters of a longer text would take too long, so UTF-16 units stand in. */
    private static final int LONGEST_COUNTED = 4096;

    private static final Field MESSAGE = Field.named(Throwable.class, "detailMessage");

    /** How much is read of a value, by how deep it lies in the observed one. */
    static final class Depth {
        private static final Depth INNERMOST = new Depth(32, 0, 0, null);
        private static final Depth OUTERMOST =
                new Depth(512, 8, 16, new Depth(64, 4, 6, INNERMOST));

        private static final Depth BRIEF = new Depth(512, 8, 6, INNERMOST);

        final int characters;
        final int items;
        final int fields;
        final Depth inner;

        private Depth(int characters, int items, int fields, Depth inner) {
            this.characters = characters;
            this.items = items;
            this.fields = fields;
            this.inner = inner;
        }
    }

    private Values() {}

    /** A brief value shows the objects within it by their type alone. */
    static void write(Bytes out, Object value, boolean isBrief) {
        int start = out.length;
        try {
            write(out, value, isBrief ? Depth.BRIEF : Depth.OUTERMOST);
        } catch (RuntimeException changedByAnotherThread) {
            out.length = start;
            out.tag(UNREADABLE);
        }
    }

    static void write(Bytes out, Object value, Depth depth) {
        if (value == null) {
            out.tag(NULL);
        } else if (value instanceof Long) {
            out.tag(INT).zigzag((Long) value);
        } else if (value instanceof Boolean) {
            out.tag((Boolean) value ? TRUE : FALSE);
        } else if (value instanceof String) {
            text(out, (String) value, lengthOf((String) value), depth);
        } else {
            write(out, value, Form.of(value.getClass()), depth);
        }
    }

    private static void write(Bytes out, Object value, Form form, Depth depth) {
        Form.Kind kind = form.kind;
        if (kind == Form.Kind.WHOLE) {
            out.tag(INT).zigzag(((Number) value).longValue());
        } else if (kind == Form.Kind.REAL) {
            out.tag(FLOAT).fixed(Double.doubleToLongBits(((Number) value).doubleValue()));
        } else if (kind == Form.Kind.BIG_NUMBER) {
            bigNumber(out, value);
        } else if (kind == Form.Kind.PRINTED || kind == Form.Kind.HOLDER) {
            write(out, form.plain(value), depth);
        } else if (kind == Form.Kind.BUILDER || kind == Form.Kind.CHARACTERS) {
            String start = form.start(value);
            text(out, start, form.length(value) - start.length() + lengthOf(start), depth);
        } else if (kind == Form.Kind.BYTES) {
            byte[] bytes = (byte[]) value;
            out.tag(BYTES)
                    .varint(bytes.length)
                    .sized(Arrays.copyOf(bytes, Math.min(bytes.length, depth.characters)));
        } else if (kind == Form.Kind.TIME) {
            Times.write(out, value);
        } else if (kind == Form.Kind.ENUM) {
            Enum<?> constant = (Enum<?>) value;
            out.tag(ENUM)
                    .sized(form.name)
                    .sized(constant.name())
                    .tag(INT)
                    .zigzag(constant.ordinal());
        } else if (form.length(value) >= 0) {
            Containers.write(out, value, form, depth);
        } else {
            object(out, value, form, depth);
        }
    }

    static int lengthOf(String text) {
        return text.length() > LONGEST_COUNTED
                ? text.length()
                : text.codePointCount(0, text.length());
    }

    private static void text(Bytes out, String start, int length, Depth depth) {
        boolean isCut = length > depth.characters;
        String kept =
                isCut ? start.substring(0, start.offsetByCodePoints(0, depth.characters)) : start;
        out.tag(TEXT).varint(length).sized(kept);
    }

    private static void bigNumber(Bytes out, Object value) {
        BigDecimal decimal = value instanceof BigDecimal ? (BigDecimal) value : null;
        BigInteger whole = decimal == null ? (BigInteger) value : decimal.unscaledValue();
        int bits = whole.bitLength();
        if (decimal == null && bits < Long.SIZE) {
            out.tag(INT).zigzag(whole.longValue());
            return;
        }
        long exponent = (long) (bits * Math.log10(2)) - (decimal == null ? 0 : decimal.scale());
        String digits = bits > MOST_BITS ? whole.signum() + "e" + exponent : value.toString();
        out.tag(decimal == null ? BIG_INT : DECIMAL).sized(digits);
    }

    static Bytes field(Bytes out, String name) {
        return out.tag(FIELD).sized(name);
    }

    private static void object(Bytes out, Object value, Form form, Depth depth) {
        out.tag(OBJECT).sized(form.name);
        if (depth.fields > 0) {
            if (value instanceof Throwable) {
                write(field(out, "message"), MESSAGE.of(value), depth.inner);
            } else if (value instanceof Class) {
                write(field(out, "name"), ((Class<?>) value).getName(), depth.inner);
            } else if (value instanceof Calendar) {
                Times.writeFields(out, value, depth.fields);
            } else if (value instanceof Optional) {
                write(field(out, "value"), ((Optional<?>) value).orElse(null), depth.inner);
            }
            List<Field> fields = form.fields(value.getClass());
            for (int i = 0; i < Math.min(fields.size(), depth.fields); i++) {
                write(
                        out.tag(FIELD).sized(fields.get(i).name),
                        fields.get(i).of(value),
                        depth.inner);
            }
        }
        out.tag(END);
    }
}
