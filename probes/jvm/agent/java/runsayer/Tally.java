package java.runsayer;

import static java.runsayer.Wire.Flag.*;
import static java.runsayer.Wire.TallyLayout.*;

import java.runsayer.Wire.Limits;
import jdk.internal.vm.annotation.ForceInline;

/** One site's counters in a segment, at an address, and what every value adds to them. */
final class Tally {
    static void begin(long tally, long unit, int site) {
        for (int offset = 0; offset < BYTES; offset += Long.BYTES) {
            Memory.putLong(tally + offset, 0);
        }
        Memory.putLong(tally + UNIT, unit);
        Memory.putInt(tally + SITE, site);
        Memory.putDouble(tally + MIN, Double.POSITIVE_INFINITY);
        Memory.putDouble(tally + MAX, Double.NEGATIVE_INFINITY);
        Memory.putLong(tally + SHORTEST, -1);
    }

    /** Returns the new count. */
    @ForceInline
    static long add(long tally, int outcome) {
        long address = tally + COUNTS + outcome * Long.BYTES;
        long count = Memory.getLong(address) + 1;
        Memory.putLong(address, count);
        return count;
    }

    @ForceInline
    static int flags(long tally) {
        return Memory.getInt(tally + FLAGS);
    }

    @ForceInline
    static void flag(long tally, int flag) {
        Memory.putInt(tally + FLAGS, flags(tally) | flag);
    }

    /** Adds a number. Only zero can bring a new flag without being outside the range. */
    @ForceInline
    static void addNumber(long tally, double number, boolean hasZero) {
        if (!(number >= Memory.getDouble(tally + MIN))) {
            if (number != number) {
                flag(tally, NAN);
                return;
            }
            Memory.putDouble(tally + MIN, number);
            flag(tally, (number < 0 ? NEGATIVE : 0) | (number < -Double.MAX_VALUE ? INFINITE : 0));
        }
        if (number > Memory.getDouble(tally + MAX)) {
            Memory.putDouble(tally + MAX, number);
            flag(tally, (number > 0 ? POSITIVE : 0) | (number > Double.MAX_VALUE ? INFINITE : 0));
        }
        if (!hasZero && number == 0) {
            flag(tally, ZERO);
        }
        Memory.putDouble(tally + LAST, number);
    }

    /** Says whether the value set a new flag. */
    static boolean addValue(long tally, Object value) {
        int known = flags(tally);
        int flags = known | flagsOf(tally, value);
        Memory.putInt(tally + FLAGS, flags);
        return flags != known;
    }

    private static int flagsOf(long tally, Object value) {
        if (value instanceof Long) {
            return number(tally, (Long) value);
        } else if (value instanceof String) {
            return text(tally, (String) value);
        } else if (value == null) {
            return NULL;
        } else if (value instanceof Boolean) {
            return (Boolean) value ? TRUE : FALSE;
        }
        ObjectReader reader = ObjectReader.of(value.getClass());
        Object plain = reader.plain(value);
        if (plain != value) {
            return flagsOf(tally, plain);
        } else if (reader.isNumber()) {
            return number(tally, ((Number) value).doubleValue());
        }
        int length = reader.length(value);
        return length < 0 ? OBJECT : length(tally, length);
    }

    private static int number(long tally, double number) {
        addNumber(tally, number, false);
        return flags(tally);
    }

    private static int length(long tally, long length) {
        long shortest = Memory.getLong(tally + SHORTEST);
        Memory.putLong(tally + SHORTEST, shortest < 0 ? length : Math.min(shortest, length));
        Memory.putLong(tally + LONGEST, Math.max(Memory.getLong(tally + LONGEST), length));
        Memory.putLong(tally + LAST_LENGTH, length);
        return EMPTY << Math.min(length, 2);
    }

    private static int text(long tally, String text) {
        int flags = length(tally, ValueWriter.lengthOf(text));
        if (text.length() > Limits.SCANNED_CHARACTERS) {
            return flags;
        }
        boolean isAscii = true;
        boolean hasDigit = false;
        boolean hasSpecial = false;
        for (int at = 0; at < text.length(); ) {
            int character = text.codePointAt(at);
            isAscii &= character < 128;
            hasDigit |= '0' <= character && character <= '9';
            hasSpecial |= !Character.isLetterOrDigit(character);
            at += Character.charCount(character);
        }
        flags |= isAscii ? ASCII : NON_ASCII;
        flags |= hasDigit ? DIGIT : NO_DIGIT;
        return flags | (hasSpecial ? SPECIAL : NO_SPECIAL);
    }
}
