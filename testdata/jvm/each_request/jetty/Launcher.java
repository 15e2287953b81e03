import java.net.InetSocketAddress;
import org.eclipse.jetty.ee10.servlet.ServletContextHandler;
import org.eclipse.jetty.server.Server;

public class Launcher {
    public static void main(String[] words) throws Exception {
        Server server = new Server(new InetSocketAddress("127.0.0.1", 0));
        ServletContextHandler context = new ServletContextHandler();
        context.addServlet(Shop.class, "/shop/*").setAsyncSupported(true);
        server.setHandler(context);
        server.start();
        Client.visit(server.getURI().getPort());
        server.stop();
    }
}
