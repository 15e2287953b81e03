package shop;

import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.Random;
import java.util.concurrent.CyclicBarrier;

/** Its first argument says which calls to make. */
public class Job {
    interface Work {
        void run() throws Exception;
    }

    static void attempt(Work work) {
        try {
            work.run();
        } catch (Exception expected) {
            Price.note(-1);
        }
    }

    public static void main(String[] words) throws Exception {
        switch (words[0]) {
            case "prices":
                for (int qty : new int[] {3, 10, 12, 3, -1}) {
                    attempt(() -> Price.total(qty, 5));
                }
                Price.total(1.5);
                Price.factorial(5);
                break;
            case "carts":
                Cart cart = new Cart(" Ann ");
                System.out.println("outside");
                cart.add(new Cart.Line(2));
                attempt(() -> new Cart(null));
                attempt(() -> new Cart.Shelf(-1));
                new Cart.Shelf(1);
                break;
            case "values":
                Values.echo(new Values());
                Values.echo(new Values());
                Values.echo(new Object[] {(Work) () -> {}, Thread.currentThread()});
                break;
            case "threads":
                Price.barrier = new CyclicBarrier(4);
                for (int id = 1; id <= 3; id++) {
                    int own = id;
                    new Thread(() -> attempt(() -> Price.together(own))).start();
                }
                Price.barrier.await();
                for (int turn = 0; turn < 5000; turn++) {
                    Price.note(99);
                }
                Price.barrier.await();
                Price.pool.shutdown();
                break;
            case "many":
                for (int number = 0; number < Integer.parseInt(words[1]); number++) {
                    Price.classify(number);
                }
                break;
            case "fail":
                Price.fail(Integer.parseInt(Files.readAllLines(Paths.get(words[1])).get(0)));
                break;
            default:
                Random random = new Random(1);
                for (int i = 0; i < 200; i++) {
                    Values.echo(RandomValues.of(random, 3));
                }
        }
    }
}
