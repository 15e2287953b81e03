import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;

/** Each method works most of the time. The lines marked "cause" are where chance comes in. */
final class Shop {
    private static final Map<String, Integer> LIMITS = new HashMap<>();

    private int lastTicket;

    static String describe(String first, String second, String third) {
        StringBuilder text = new StringBuilder();
        for (String option : Set.of(first, second, third)) { // cause: hash order
            text.append(option.charAt(0)); // cause: hash order
        }
        return text.toString();
    }

    static List<Integer> draw(int winners, int tickets) {
        Random random = new Random();
        List<Integer> drawn = new ArrayList<>();
        for (int round = 0; round < winners; round++) {
            int ticket = random.nextInt(tickets); // cause: a random seed
            if (!drawn.contains(ticket)) { // cause: a random seed
                drawn.add(ticket);
            }
        }
        return drawn;
    }

    static boolean isValidAfter(long lifetime, long waited) {
        long now = System.currentTimeMillis(); // cause: the clock
        long expiry = (now + lifetime) / 1000; // cause: the clock
        long later = (now + waited) / 1000; // cause: the clock
        return later < expiry; // cause: the clock
    }

    static int remaining(String customer, int spent) {
        int limit = LIMITS.getOrDefault(customer, 100); // cause: shared state
        int left = Math.max(0, limit - spent);
        LIMITS.put(customer, left);
        return left;
    }

    private void takeTickets(int count) {
        for (int turn = 0; turn < count; turn++) {
            int seen = lastTicket; // cause: a thread race
            Thread.yield();
            lastTicket = seen + 1; // cause: a thread race
        }
    }

    int serve(int queues, int customers) throws InterruptedException {
        List<Thread> tills = new ArrayList<>();
        for (int queue = 0; queue < queues; queue++) {
            tills.add(new Thread(() -> takeTickets(customers)));
        }
        tills.forEach(Thread::start);
        for (Thread till : tills) {
            till.join();
        }
        return lastTicket;
    }
}
