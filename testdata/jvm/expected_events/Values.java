import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.*;
import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.atomic.*;

public class Values {
    enum Colour { RED, GREEN { } }

    static class Node {
        private boolean isLast = true;
        private char mark = 'é';
        private float share = 0.5f;
        Node next = this;
    }

    static class Small {
        private final byte b = -1;
        private final short s = -2;
        private final long l = -3;
        private final double d = -4;
    }

    static class Link {
        Link next = this;
    }

    public static void main(String[] arguments) {
        Object it;
        it = 7; //? local: 7
        it = Long.MIN_VALUE; //? local: -9223372036854775808
        it = 'c'; //? local: "c"
        it = true; //? local: true
        it = -0.0; //? local: -0.0
        it = "naïve \uD83D\uDE00"; //? local: "naïve 😀"
        it = new String(new char[600]); //? local: 512 of 600 characters
        it = new StringBuilder("ab").append('€'); //? local: "ab€"
        it = new StringBuffer("é"); //? local: "é"
        it = new char[] {'h', 'i'}; //? local: "hi"
        it = new byte[] {65, 0}; //? local: b"A\x00"
        it = new int[100]; //? local: int[][0, 0, 0, 0, 0, 0, 0, 0, +91, 0]
        it = new boolean[][] {{true}}; //? local: boolean[][][boolean[][true]]
        it = BigInteger.TEN.pow(20); //? local: big 100000000000000000000
        it = BigInteger.TEN; //? local: 10
        it = new BigDecimal("1.50"); //? local: decimal 1.50
        it = new AtomicInteger(3); //? local: 3
        it = new AtomicBoolean(true); //? local: true
        it = new AtomicReference<>("x"); //? local: "x"
        it = new AtomicLongArray(1); //? local: long[][0]
        it = Colour.GREEN; //? local: Values$Colour.GREEN=1
        it = Optional.of(2); //? local: Optional{value=2}
        it = String.class; //? local: Class{name="java.lang.String"}
        it = LocalDate.of(1970, 1, 2); //? local: Date 86400s 0ns
        it = Duration.ofMillis(1500); //? local: Duration 1s 500000000ns
        it = new Date(2000); //? local: DateTime 2s 0ns
        it = new GregorianCalendar(2020, 1, 29);
        //? local: GregorianCalendar{era=0, year=2020, month=1, day=29, hour=0, minute=0, second=0, millisecond=0}
        List<Integer> numbers = Arrays.asList(3, 1, 2);
        it = new ArrayList<>(numbers); //? local: ArrayList[3, 1, 2]
        it = new ArrayDeque<>(numbers); //? local: ArrayDeque[3, 1, 2]
        it = new Vector<>(numbers); //? local: Vector[3, 1, 2]
        it = new HashSet<>(numbers); //? local: HashSet[1, 2, 3]
        it = new TreeSet<>(numbers); //? local: TreeSet[1, 2, 3]
        it = Collections.unmodifiableList(new LinkedList<>(numbers)); //? local: LinkedList[3, 1, 2]
        Map<String, Integer> counts = Collections.singletonMap("a", 1);
        it = new HashMap<>(counts); //? local: HashMap["a"=1]
        it = new ConcurrentHashMap<>(counts); //? local: ConcurrentHashMap["a"=1]
        it = Collections.synchronizedMap(new TreeMap<>(counts)); //? local: TreeMap["a"=1]
        it = new Small(); //? local: Values$Small{b=-1, s=-2, l=-3, d=-4.0}
        it = new Link(); //? local: Values$Link{next=Values$Link{next=Values$Link{}}}
        it = new Node[] {new Node()}; //? local: Values$Node[][Values$Node{isLast=true, mark="é", share=0.5, next=Values$Node{}}]
        List<Object> itself = new ArrayList<>();
        itself.add(itself);
        it = itself; //? local: ArrayList[ArrayList[ArrayList[+1]]]
        AtomicReference<Object> circle = new AtomicReference<>();
        circle.set(circle);
        it = circle; //? local: Object{}
        it = new Random(); //? local: Random{}
    }
}
