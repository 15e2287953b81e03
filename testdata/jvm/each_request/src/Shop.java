import jakarta.servlet.AsyncContext;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;

public class Shop extends HttpServlet {
    static int total(int qty) {
        return qty > 10 ? qty * 4 : qty * 5;
    }

    @Override
    protected void service(HttpServletRequest request, HttpServletResponse response)
            throws IOException {
        switch (request.getPathInfo()) {
            case "/total":
                int qty = Integer.parseInt(request.getParameter("qty"));
                response.setContentType("application/json");
                response.getWriter().print("{\"total\": " + total(qty) + "}");
                break;
            case "/echo":
                response.setStatus(201);
                response.setContentType(request.getContentType());
                for (int octet; (octet = request.getInputStream().read()) >= 0; ) {
                    response.getOutputStream().write(octet);
                }
                break;
            case "/later":
                AsyncContext context = request.startAsync();
                context.start(() -> context.dispatch("/shop/total"));
                break;
            default:
                response.setStatus(204);
                response.setHeader("Location", "http://shop/next");
        }
    }
}
