package java.runsayer;

/** How much is read of a value at one depth. The bound on depth is also what ends a cycle. */
final class ValueLimits {
    final int characters;
    final int items;
    final int fields;
    final ValueLimits inner;

    ValueLimits(int characters, int items, int fields, ValueLimits inner) {
        this.characters = characters;
        this.items = items;
        this.fields = fields;
        this.inner = inner;
    }
}
