import java.util.*;

/** Nothing that is recorded may call these methods, start these classes or take these locks. */
public class LoudObjects {
    static class Lazy {
        static {
            System.out.println("initialised");
        }
    }

    static class Loud extends AbstractList<Object> implements Comparable<Loud> {
        Lazy lazy;

        public String toString() { return said("toString", ""); }
        public int hashCode() { return said("hashCode", 1); }
        public boolean equals(Object other) { return said("equals", true); }
        public int compareTo(Loud other) { return said("compareTo", 0); }
        public int size() { return said("size", 0); }
        public Object get(int index) { return said("get", null); }
    }

    static class LoudNumber extends java.math.BigInteger {
        LoudNumber() { super("1"); }
        public double doubleValue() { return said("doubleValue", 0.0); }
    }

    static class LoudError extends Error {
        public String getMessage() { return said("getMessage", ""); }
    }

    static <T> T said(String word, T result) {
        System.out.println(word);
        return result;
    }

    static void take(Object value) {}

    public static void main(String[] arguments) throws InterruptedException {
        Loud loud = new Loud();
        TreeSet<Loud> tree = new TreeSet<>(Collections.singleton(loud));
        for (Object value : new Object[] {
            loud, new LoudNumber(), new LoudError(), tree.tailSet(loud),
            Collections.unmodifiableList(loud), Collections.singletonMap(loud, loud)
        }) {
            take(value);
        }
        Object[] locked = {new Vector<>(), new StringBuffer(), Collections.synchronizedList(new ArrayList<>()), new Hashtable<>()};
        for (Object value : locked) {
            synchronized (value) {
                Thread other = new Thread(() -> take(value));
                other.start();
                other.join();
            }
        }
        Thread.currentThread().interrupt();
        take(new Lazy());
        System.out.println(Thread.interrupted() + " done");
    }
}
