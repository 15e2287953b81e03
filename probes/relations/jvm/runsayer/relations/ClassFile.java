package runsayer.relations;

import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;

/** Finds the public methods of a class that cannot be loaded, which reflection cannot do. */
final class ClassFile {
    private static final int UTF8 = 1;
    private static final int SYNTHETIC = 0x1000;

    /** By tag: how many bytes a constant takes. One of eight takes two places in the pool. */
    private static final int[] CONSTANT_SIZES = {
        0, 0, 0, 4, 4, 8, 8, 2, 2, 4, 4, 4, 4, 0, 0, 3, 2, 4, 4, 2, 2
    };

    private final DataInputStream in;

    private ClassFile(InputStream in) {
        this.in = new DataInputStream(in);
    }

    /** A file that is damaged has none. */
    static List<Function> functions(Target target, String className) {
        try (InputStream in = target.open(className)) {
            return new ClassFile(in).functions(className, target.obstacles.get(className));
        } catch (IOException | RuntimeException damaged) {
            return new ArrayList<>();
        }
    }

    private List<Function> functions(String className, String obstacle) throws IOException {
        skip(8); // The magic number and version.
        String[] texts = texts();
        boolean isPublic = Modifier.isPublic(in.readUnsignedShort());
        skip(4); // This class and its superclass.
        skip(2 * in.readUnsignedShort()); // Interfaces.
        for (int fields = in.readUnsignedShort(); fields > 0; fields--) {
            skip(6);
            skipAttributes();
        }
        List<Function> functions = new ArrayList<>();
        for (int methods = in.readUnsignedShort(); isPublic && methods > 0; methods--) {
            int access = in.readUnsignedShort();
            String name = texts[in.readUnsignedShort()];
            String descriptor = texts[in.readUnsignedShort()];
            skipAttributes();
            if ((access & SYNTHETIC) == 0 && Catalogue.isListed(access, name, descriptor)) {
                functions.add(new Function(className, name, descriptor, obstacle));
            }
        }
        return functions;
    }

    private String[] texts() throws IOException {
        String[] texts = new String[in.readUnsignedShort()];
        for (int i = 1; i < texts.length; i++) {
            int tag = in.readUnsignedByte();
            if (tag == UTF8) {
                texts[i] = in.readUTF();
            } else {
                skip(CONSTANT_SIZES[tag]);
                i += CONSTANT_SIZES[tag] / 8;
            }
        }
        return texts;
    }

    private void skipAttributes() throws IOException {
        for (int attributes = in.readUnsignedShort(); attributes > 0; attributes--) {
            skip(2);
            skip(in.readInt());
        }
    }

    private void skip(int bytes) throws IOException {
        in.skipBytes(bytes);
    }
}
