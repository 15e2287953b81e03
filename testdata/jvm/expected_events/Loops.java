import java.util.Arrays;

public class Loops {
    static int sum(int count) {
        int sum = 0;
        for (int i = 0; i < count; i++) { //? loop: 1 never, 1 once, 1 more; branch i < count: 4 true, 3 false
            sum += i; //? hits: 4; local: 0, 0, 1, 3; uses: sum, i
        }
        return sum; //? hits: 3
    }

    static int first(int[] numbers) {
        for (int number : numbers) { //? loop: 1 never, 1 once, 0 more; local: 7
            if (number > 0) {
                return number;
            }
        }
        return -1;
    }

    static void others(int n) {
        while (n > 0 && n != 2) { //? loop: 0 never, 1 once, 0 more
            n--; //? local: 2
        }
        do {
            n++; //? loop: 0 never, 0 once, 1 more; hits: 2
        } while (n < 4); //? branch n < 4: 1 true, 1 false
        for (String row : Arrays.asList("a", "bc")) { //? loop: 0 never, 0 once, 1 more
            for (int i = 0; i < row.length(); i++) { //? loop: 0 never, 1 once, 1 more
                if (i == 0) {
                    continue;
                }
                n = n / 2; //? hits: 1; left: 4; right: 2; division: 2
            }
        }
    }

    public static void main(String[] arguments) {
        sum(0);
        sum(1);
        sum(3);
        first(new int[0]);
        first(new int[] {7, 8});
        others(3);
    }
}
