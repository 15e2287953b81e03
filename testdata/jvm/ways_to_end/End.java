import java.io.File;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.Scanner;

public class End {
    static int step(int number) {
        return number;
    }

    static long work() {
        long sum = 0;
        for (int i = 0; i < 100_003; i++) {
            sum += step(i);
        }
        return sum;
    }

    static void sleep() {
        try {
            Thread.sleep(60_000);
        } catch (InterruptedException never) {
            throw new IllegalStateException(never);
        }
    }

    static Process run(String... command) throws Exception {
        return new ProcessBuilder(command).inheritIO().start();
    }

    public static void main(String[] arguments) throws Exception {
        String way = arguments.length > 0 ? arguments[0] : new Scanner(System.in).next();
        String self = new File("/proc/self").getCanonicalFile().getName();
        work();
        if (way.equals("child")) {
            run(System.getProperty("java.home") + "/bin/java", "-cp", "classes", "End", "go").waitFor();
        } else if (way.equals("hang")) {
            Runtime.getRuntime().addShutdownHook(new Thread(End::sleep));
            run("sh", "-c", "trap '' TERM; echo $$ $PPID >process-ids; exec sleep 60").waitFor();
        } else if (way.equals("wait")) {
            run("sh", "-c", "printf $PPID >draft; mv draft process-ids; until [ -e go ]; do sleep 0.05; done").waitFor();
            Files.write(Paths.get("total"), new Object() {}.getClass().getName().concat(" " + work()).getBytes());
        } else if (!way.equals("go")) {
            run("sh", "-c", "kill -" + way + " " + self);
            sleep();
        }
    }
}
