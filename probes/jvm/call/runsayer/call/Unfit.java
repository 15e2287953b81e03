package runsayer.call;

/** Why the method cannot be called with a row. */
final class Unfit extends Exception {
    private static final long serialVersionUID = 1;

    Unfit(String reason) {
        super(reason, null, false, false);
    }
}
