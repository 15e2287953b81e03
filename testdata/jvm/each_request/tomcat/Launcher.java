import org.apache.catalina.Context;
import org.apache.catalina.startup.Tomcat;

public class Launcher {
    public static void main(String[] words) throws Exception {
        Tomcat tomcat = new Tomcat();
        tomcat.setPort(0);
        tomcat.getConnector().setProperty("address", "127.0.0.1");
        Context context = tomcat.addContext("", null);
        Tomcat.addServlet(context, "shop", new Shop()).setAsyncSupported(true);
        context.addServletMappingDecoded("/shop/*", "shop");
        tomcat.start();
        Client.visit(tomcat.getConnector().getLocalPort());
        tomcat.stop();
        System.exit(0);
    }
}
