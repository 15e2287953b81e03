import java.net.URL;
import java.net.URLClassLoader;

/** A loader that passes on only the JDK's classes, as those of plug-in systems do. */
public class OwnLoader {
    public static String greet() {
        return "done";
    }

    public static void main(String[] arguments) throws Exception {
        URL[] own = {OwnLoader.class.getProtectionDomain().getCodeSource().getLocation()};
        ClassLoader strict = new URLClassLoader(own, null) {
            @Override
            protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
                return name.startsWith("java.") ? super.loadClass(name, resolve) : findClass(name);
            }
        };
        System.out.println(strict.loadClass("OwnLoader").getMethod("greet").invoke(null));
    }
}
