package java.runsayer;

/** Stands for a value that cannot be read whole. */
final class Unread {
    final String reason;

    Unread(String reason) {
        this.reason = reason;
    }
}
