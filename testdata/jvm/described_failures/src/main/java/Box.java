public class Box extends RuntimeException {
    @Override
    public String getMessage() {
        return "a box";
    }

    @Override
    public String toString() {
        return getMessage();
    }
}
