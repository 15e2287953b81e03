package java.runsayer;

import static java.runsayer.JavaTypes.quoted;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;

/** A piece of the JSON that {@code term.rs} reads. Terms share their parts, so none is changed. */
class Term {
    /** Each is a string or a term. */
    private final Object[] pieces;

    /** About how many characters it has. */
    final long length;

    /** Whether any package can make all of its calls. */
    final boolean isPublic;

    Term(boolean isPublic, Object... pieces) {
        long length = 0;
        for (Object piece : pieces) {
            length += piece instanceof Term ? ((Term) piece).length : ((String) piece).length();
            isPublic &= !(piece instanceof Term) || ((Term) piece).isPublic;
        }
        this.pieces = pieces;
        this.length = length;
        this.isPublic = isPublic;
    }

    static Term of(Object... pieces) {
        return new Term(true, pieces);
    }

    static Term literal(String kind, String text) {
        return of("{\"", kind, "\":", quoted(text), "}");
    }

    static Term list(List<?> items) {
        List<Object> pieces = new ArrayList<>();
        for (Object item : items) {
            pieces.add(pieces.isEmpty() ? "" : ",");
            pieces.add(item);
        }
        return of("[", of(pieces.toArray()), "]");
    }

    static String texts(Collection<String> texts) {
        List<String> items = new ArrayList<>();
        for (String text : texts) {
            items.add(quoted(text));
        }
        return list(items).toString();
    }

    static Term name(Class<?> type) {
        String module = quoted(JavaTypes.packageOf(type));
        String path = quoted(JavaTypes.withoutPackage(type));
        return of("{\"name\":{\"module\":", module, ",\"path\":", path, "}}");
    }

    static Term call(Term on, Term step) {
        return of("{\"on\":", on, ",\"step\":", step, "}");
    }

    static Term argument(String name, Term value) {
        return of("{\"name\":", name, ",\"by_name\":false,\"value\":", value, "}");
    }

    @Override
    public String toString() {
        StringBuilder out = new StringBuilder();
        writeTo(out);
        return out.toString();
    }

    private void writeTo(StringBuilder out) {
        for (Object piece : pieces) {
            if (piece instanceof Term) {
                ((Term) piece).writeTo(out);
            } else {
                out.append((String) piece);
            }
        }
    }

    /** The result of a call, after some of its methods were called. */
    static final class MadeObject extends Term {
        private static final int MOST_STEPS = 12;

        private final Term call;
        private final List<Term> then;
        private final String classes;

        /** When the object was first seen, by the count of calls. */
        final long birth;

        MadeObject(Term call, List<Term> then, String classes, long birth) {
            super(
                    true,
                    "{\"made\":{\"call\":",
                    call,
                    ",\"then\":",
                    list(then),
                    ",\"classes\":",
                    classes,
                    "}}");
            this.call = call;
            this.then = then;
            this.classes = classes;
            this.birth = birth;
        }

        /** A long history keeps its start and its end. */
        MadeObject after(Term step) {
            List<Term> steps = new ArrayList<>(then);
            steps.add(step);
            if (steps.size() > MOST_STEPS) {
                steps.remove(MOST_STEPS / 2);
            }
            return new MadeObject(call, steps, classes, birth);
        }
    }
}
