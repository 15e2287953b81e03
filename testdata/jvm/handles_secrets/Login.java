import java.util.Scanner;

public class Login {
    static String header(String word, int code) {
        return "Bearer " + word + code % 7;
    }

    static boolean login(String user, String password, int pin) {
        String api_token = System.getenv("TICKET");
        return header(password, pin).length() > api_token.length() + user.length();
    }

    public static void main(String[] words) {
        String user = new Scanner(System.in).next();
        System.out.println(login(user, System.getenv("WORD"), Integer.parseInt(System.getenv("NUMBER"))));
    }
}
