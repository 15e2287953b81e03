import java.io.File;
import java.io.FileWriter;
import java.io.IOException;
import java.util.Scanner;

public class Till {
    private static int sales;

    static int sell(int count) {
        int sold = 0;
        for (int i = 0; i < count; i++) {
            sold++;
        }
        return sold;
    }

    public static void main(String[] arguments) throws IOException {
        String input = new Scanner(System.in).next();
        try (FileWriter log = new FileWriter("processes.log", true)) {
            log.write(input + " " + new File("/proc/self").getCanonicalFile().getName() + "\n");
        }
        if (input.equals("throw")) {
            throw new IllegalStateException("outer", new IOException("inner"));
        } else if (input.equals("exit")) {
            System.exit(4);
        } else if (input.equals("hook")) {
            Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println("goodbye")));
        } else if (input.equals("daemon")) {
            new java.util.Timer(true);
        } else {
            String earlier = System.setProperty("till", "open");
            System.out.println(arguments[0] + " " + ++sales + " " + earlier + " " + sell(Integer.parseInt(input)));
        }
    }
}
