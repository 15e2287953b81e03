public class Decisions {
    enum Size { SMALL, LARGE, HUGE }

    static int discount(int qty, boolean isMember) {
        if (qty > 10 && isMember) { //? hits: 3; branch qty > 10: 2 true, 1 false; branch isMember: 1 true, 1 false
            return 20; //? hits: 1
        }
        if (qty == 0 || qty < -5) { //? branch qty == 0: 1 true, 1 false; branch qty < -5: 0 true, 1 false
            return -1; //? hits: 1
        }
        return qty > 10 ? 10 : 0; //? left: 12; right: 10; uses: qty
    }

    static void compare(long big, double real, float small, String text, char letter) {
        if (big >= 1L << 40) { //? branch big >= 1099511627776: 1 true, 1 false; left: 1099511627776, 3
            big = 0;
        }
        if (real < 0.5) { //? branch real < 0.5: 1 true, 1 false; left: 0.25, NaN
            real = 0;
        }
        if (!(small >= 2)) { //? branch small >= 2: 1 true, 1 false
            small = 0;
        }
        if (text != null && text.equals("yes")) { //? branch text != null: 1 true, 1 false
            //? branch text.equals("yes"): 0 true, 1 false; left: "no"; right: "yes"
            text = ""; //? hits: 0
        }
        if (letter == 'x') { //? branch letter == 'x': 1 true, 1 false; left: "x", "y"
            letter = '-'; //? local: "-"
        }
    }

    static int weight(Size size, String unit) {
        int weight = 0;
        switch (size) {
            case SMALL:
                weight = 1; //? branch case SMALL: 2 true, 0 false
                break;
            case LARGE:
                weight = 5; //? branch case LARGE: 1 true, 0 false; hits: 1
                break;
            default:
                weight = 9; //? branch default: 0 true, 0 false; hits: 0
        }
        switch (unit) {
            case "kg":
                return weight * 1000; //? branch case "kg": 1 true, 0 false
        }
        return weight; //? hits: 2
    }

    public static void main(String[] arguments) {
        discount(11, true);
        discount(0, true);
        discount(12, false);
        compare(1L << 40, 0.25, 2, "no", 'x');
        compare(3, Double.NaN, Float.NaN, null, 'y');
        weight(Size.SMALL, "g");
        weight(Size.SMALL, "kg");
        weight(Size.LARGE, "g");
    }
}
