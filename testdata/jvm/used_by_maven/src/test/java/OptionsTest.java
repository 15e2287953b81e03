import static org.junit.jupiter.api.Assertions.assertTrue;

import org.apache.commons.cli.Options;
import org.junit.jupiter.api.Test;

class OptionsTest {
    @Test
    void knowsAnOption() {
        assertTrue(new Options().addOption("v", "verbose").hasOption("v"));
    }
}
