package shop;

import static org.junit.Assert.assertEquals;

import java.util.Scanner;
import org.junit.Test;

public class ChildTest {
    private static final String JAVA = System.getProperty("java.home") + "/bin/java";

    public static void main(String[] arguments) {
        System.out.print(Cart.total(Integer.parseInt(arguments[0])));
    }

    private static String outputOf(String... command) throws Exception {
        Process child = new ProcessBuilder(command).redirectErrorStream(true).start();
        String output = new Scanner(child.getInputStream()).useDelimiter("\\A").next();
        child.waitFor();
        return output;
    }

    @Test
    public void direct() throws Exception {
        assertEquals("2", outputOf(JAVA, "-cp", "classes", "shop.ChildTest", "1"));
    }

    @Test
    public void throughAShell() throws Exception {
        outputOf("sh", "-c", JAVA + " -cp classes shop.ChildTest 2");
    }
}
