import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.OutputStream;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Paths;

/** Writes all that the server answers to a file. */
class Client {
    private static final String FORM = "Content-Type: application/x-www-form-urlencoded\r\n";
    private static final String JSON = "Content-Type: application/json\r\n";

    static void visit(int port) throws IOException {
        String[] requests = {
            request("GET /shop/total?qty=3", "X-Tier: gold\r\nX-Tier: new\r\n", ""),
            request("POST /shop/total", FORM + "Content-Length: 6\r\n", "qty=12"),
            request("POST /shop/echo", JSON + "Transfer-Encoding: chunked\r\n", "3\r\n[1,\r\n2\r\n2]\r\n0\r\n\r\n"),
            request("PUT /shop/echo", "Content-Length: 2\r\n", "\u00ff\u0000"),
            request("POST /shop/unread", JSON + "Content-Length: 3\r\n", "[7]"),
            request("GET /shop/later?qty=20", "", ""),
            request("GET /shop/total?qty=many", "", ""),
            request("GET /no%20where", "", "")
        };
        try (OutputStream answers = Files.newOutputStream(Paths.get("answers"))) {
            for (String request : requests) {
                try (Socket socket = new Socket("127.0.0.1", port)) {
                    socket.getOutputStream().write(request.getBytes(ISO_8859_1));
                    for (int octet; (octet = socket.getInputStream().read()) >= 0; ) {
                        answers.write(octet);
                    }
                }
            }
        }
    }

    private static String request(String start, String headers, String body) {
        return start + " HTTP/1.1\r\nHost: shop\r\nConnection: close\r\n" + headers + "\r\n" + body;
    }
}
