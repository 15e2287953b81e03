package java.runsayer;

import java.math.BigDecimal;

/** A growing buffer of compact JSON in UTF-8. */
final class JsonText extends Encoder {
    /** A float outside these powers of ten has an exponent, as in Python. */
    private static final int LEAST_PLAIN_POWER = -4;

    private static final int GREATEST_PLAIN_POWER = 15;

    JsonText put(char symbol) {
        tag(symbol);
        return this;
    }

    /** Text that is all ASCII, and needs no escapes. */
    JsonText put(String symbols) {
        reserve(symbols.length());
        for (int at = 0; at < symbols.length(); at++) {
            array[length++] = (byte) symbols.charAt(at);
        }
        return this;
    }

    /** A comma, unless this is the start of an array or an object. */
    JsonText separate() {
        return array[length - 1] == '[' || array[length - 1] == '{' ? this : put(',');
    }

    JsonText key(String name) {
        return separate().string(name).put(':');
    }

    JsonText string(String text) {
        put('"');
        for (int at = 0; at < text.length(); ) {
            int letter = text.codePointAt(at);
            character(letter);
            at += Character.charCount(letter);
        }
        return put('"');
    }

    /** A typed value, with a character for each byte. */
    JsonText bytes(byte[] bytes, int count) {
        put("{\"$type\":\"bytes\",\"$value\":\"");
        for (int at = 0; at < count; at++) {
            character(bytes[at] & 0xff);
        }
        return put("\"}");
    }

    JsonText uncomparable(String reason) {
        return put("{\"$uncomparable\":").string(reason).put('}');
    }

    private void character(int letter) {
        if (' ' <= letter && letter < 0x80 && letter != '"' && letter != '\\') {
            tag(letter);
        } else if ("\b\f\n\r\t\"\\".indexOf(letter) >= 0) {
            put('\\').put("bfnrt\"\\".charAt("\b\f\n\r\t\"\\".indexOf(letter)));
        } else if (letter < ' ' || Character.getType(letter) == Character.SURROGATE) {
            put("\\u").put(Integer.toHexString(0x10000 | letter).substring(1));
        } else {
            int following = letter < 0x800 ? 1 : letter < 0x10000 ? 2 : 3;
            tag(0xff80 >> following | letter >> 6 * following);
            while (--following >= 0) {
                tag(0x80 | letter >> 6 * following & 0x3f);
            }
        }
    }

    JsonText integer(long number) {
        if (number < 0) {
            return put(Long.toString(number));
        }
        int digits = 1;
        for (long rest = number; rest >= 10; rest /= 10) {
            digits++;
        }
        reserve(digits);
        length += digits;
        for (int at = length - 1; digits-- > 0; number /= 10) {
            array[at--] = (byte) ('0' + number % 10);
        }
        return this;
    }

    /** A finite {@code Double} or {@code Float}. */
    JsonText fraction(Number number) {
        String text = number.toString();
        if (text.indexOf('E') < 0) {
            return put(text);
        }
        BigDecimal digits = new BigDecimal(text).stripTrailingZeros();
        int power = digits.precision() - digits.scale() - 1;
        if (LEAST_PLAIN_POWER <= power && power <= GREATEST_PLAIN_POWER) {
            return put(digits.setScale(Math.max(digits.scale(), 1)).toPlainString());
        }
        put(digits.movePointLeft(power).stripTrailingZeros().toPlainString());
        return put('e').integer(power);
    }

    boolean isSameAs(JsonText other) {
        return length == other.length && ValueWriter.BY_CONTENT.compare(this, other) == 0;
    }
}
