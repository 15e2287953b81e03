package java.runsayer;

import java.io.IOException;

/** Work that a framework does in advance, such as making the instance of a test class. */
class Fixture extends TestScope {
    private final String[] keys;

    /** The tests that need any of the keys will depend on it. */
    Fixture(String name, String... keys) {
        super(null, name, false);
        this.keys = keys;
    }

    @Override
    public void end(Object result) throws IOException {
        finishFor(keys);
    }
}
