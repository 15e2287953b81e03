/** It cannot be compiled against the jar, which lacks its field's class. */
public class Orphan {
    Gone gone;
}
