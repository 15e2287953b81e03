package java.runsayer;

import static java.runsayer.ObjectReader.startsWithAny;

import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.runsayer.ObjectReader.Kind;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Executor;

/** How the objects of one class are read whole, without running any of the program's code. */
final class WholeReader {
    enum Form {
        /** It never changes, and {@link JdkValues#textOf} says all. */
        TEXT,
        ENUM,
        ARRAY,
        LIST,
        SET,
        MAP,
        /** It stands for the collection in one of its fields. */
        VIEW,
        /** It has what {@link JdkValues#contentOf} gives. */
        HOLDER,
        /** It has nothing but the fields that were declared outside the JDK. */
        FIELDS,
        UNREADABLE
    }

    /** Beside those that samples show. Going through them calls no comparator. */
    private static final String MORE_COLLECTIONS =
            " Hashtable Properties WeakHashMap Vector Stack ArrayList$SubList SubList"
                + " TreeMap$Values ImmutableCollections$SubList Collections$CopiesList"
                + " HashMap$EntrySet LinkedHashMap$LinkedEntrySet TreeMap$EntrySet TreeMap$KeySet"
                + " concurrent.ConcurrentHashMap$KeySetView concurrent.ConcurrentLinkedDeque"
                + " concurrent.ConcurrentHashMap$ValuesView concurrent.CopyOnWriteArraySet"
                + " concurrent.ConcurrentSkipListMap concurrent.ConcurrentSkipListSet"
                + " concurrent.LinkedBlockingQueue concurrent.ArrayBlockingQueue ";

    private static final String KOTLINS_EMPTY = "kotlin.collections.Empty";
    private static final String[] FIXED = {
        "java.util.Optional",
        "java.util.ImmutableCollections$",
        "java.util.Collections$Empty",
        KOTLINS_EMPTY
    };

    /** What going through a collection may call. */
    private static final List<String> ITERATION =
            Arrays.asList("iterator", "listIterator", "entrySet", "keySet", "size", "isEmpty");

    /** They lead to all of a framework's state, which other threads keep changing. */
    private static final String[] INFRASTRUCTURE = {
        "ch.qos.logback.",
        "com.fasterxml.jackson.databind.ObjectMapper",
        "com.fasterxml.jackson.databind.json.JsonMapper",
        "com.google.gson.Gson",
        "io.micrometer.",
        "io.netty.",
        "kotlinx.coroutines.",
        "org.apache.catalina.",
        "org.apache.commons.logging.",
        "org.apache.log4j.",
        "org.apache.logging.",
        "org.eclipse.jetty.",
        "org.hibernate.engine.",
        "org.slf4j.",
        "org.springframework.beans.factory.",
        "org.springframework.context.",
        "org.springframework.core.env.",
        "org.springframework.jdbc.",
        "org.springframework.web.client.",
        "tools.jackson.databind.ObjectMapper",
        "tools.jackson.databind.json.JsonMapper"
    };

    /** In the names of classes that are generated to stand in for others. */
    private static final String[] STAND_INS = {"$MockitoMock$", "CGLIB$$", "$HibernateProxy"};

    private static final ClassValue<WholeReader> READERS =
            new ClassValue<WholeReader>() {
                @Override
                protected WholeReader computeValue(Class<?> type) {
                    return new WholeReader(type);
                }
            };

    /** Without its package and outer classes. */
    final String name;

    /** Of the JDK's class that it is or extends. */
    final Form form;

    /** Whether it is written as an object, with anything that it inherits as {@code $value}. */
    final boolean isOwn;

    /** It cannot change, so whether two are the same object says nothing about the program. */
    final boolean isFixed;

    /** For a view. */
    FieldReader viewed;

    final List<String> fieldNames = new ArrayList<>();
    final List<FieldReader> fields = new ArrayList<>();

    static WholeReader of(Class<?> type) {
        return READERS.get(type);
    }

    private WholeReader(Class<?> type) {
        boolean isEnum = Enum.class.isAssignableFrom(type);
        name = nameOf(isEnum && !type.isEnum() ? type.getSuperclass() : type);
        isFixed = startsWithAny(type.getName(), FIXED);
        if (isEnum || type.isArray() || type.getName().startsWith(KOTLINS_EMPTY)) {
            form = isEnum ? Form.ENUM : type.isArray() ? Form.ARRAY : collectionForm(type);
            isOwn = false;
        } else if (isOpaque(type)) {
            form = Form.UNREADABLE;
            isOwn = false;
        } else {
            isOwn = !isTheJdks(type);
            form = isOwn ? readOwnClasses(type) : formInTheJdk(type);
        }
    }

    static String nameOf(Class<?> type) {
        String name = type.getTypeName();
        if (name.contains("$$Lambda") || Proxy.isProxyClass(type)) {
            return name.contains("$$Lambda") ? "a lambda" : "a proxy";
        }
        name = name.substring(name.lastIndexOf('.') + 1);
        if (isStandIn(name)) {
            return name.substring(0, name.indexOf('$'));
        }
        int inner = name.lastIndexOf('$') + 1;
        // An anonymous class is known by its outer one and a number.
        boolean hasName = inner < name.length() && Character.isLetter(name.charAt(inner));
        return hasName ? name.substring(inner) : name;
    }

    private static boolean isStandIn(String name) {
        for (String mark : STAND_INS) {
            if (name.contains(mark)) {
                return true;
            }
        }
        return false;
    }

    private static boolean isTheJdks(Class<?> type) {
        return FieldReader.isTheJdks(type)
                || type.getClassLoader() == ClassLoader.getSystemClassLoader().getParent();
    }

    private static boolean isOpaque(Class<?> type) {
        String name = type.getName();
        if (name.contains("$$Lambda") || Proxy.isProxyClass(type) || isStandIn(name)) {
            return true;
        }
        boolean isAResource =
                AutoCloseable.class.isAssignableFrom(type) || Executor.class.isAssignableFrom(type);
        return !isTheJdks(type)
                && !TracedClass.isTraced(name)
                && (isAResource || startsWithAny(name, INFRASTRUCTURE));
    }

    /** Finds the fields, those of a superclass first, and gives the form of the JDK's part. */
    private Form readOwnClasses(Class<?> type) {
        boolean overridesIteration = false;
        try {
            boolean isContainer =
                    Collection.class.isAssignableFrom(type) || Map.class.isAssignableFrom(type);
            for (; !isTheJdks(type); type = type.getSuperclass()) {
                addFields(type);
                for (Method method : isContainer ? type.getDeclaredMethods() : new Method[0]) {
                    overridesIteration |= ITERATION.contains(method.getName());
                }
            }
        } catch (LinkageError typeOfAMemberIsMissing) {
            return Form.UNREADABLE;
        }
        if (Throwable.class.isAssignableFrom(type)) {
            return Form.HOLDER;
        } else if (!hasState(type)) {
            return Form.FIELDS;
        }
        Form inherited = formInTheJdk(type);
        boolean isContainer = Arrays.asList(Form.LIST, Form.SET, Form.MAP).contains(inherited);
        return isContainer && !overridesIteration ? inherited : Form.UNREADABLE;
    }

    private void addFields(Class<?> type) {
        int at = 0;
        for (Field field : type.getDeclaredFields()) {
            // Kotlin's captured variables start with a dollar, and so do the keys of typed JSON.
            String key = field.getName().replaceFirst("^\\$+", "");
            if (!Modifier.isStatic(field.getModifiers()) && !key.startsWith("_hibernate_")) {
                fieldNames.add(at, fieldNames.contains(key) ? nameOf(type) + "." + key : key);
                fields.add(at++, new FieldReader(field));
            }
        }
    }

    /** The abstract collections only count changes and keep their views. */
    private static boolean hasState(Class<?> type) {
        for (; type != null; type = type.getSuperclass()) {
            for (Field field : type.getDeclaredFields()) {
                if (!Modifier.isStatic(field.getModifiers())) {
                    return !type.getName().startsWith("java.util.Abstract");
                }
            }
        }
        return false;
    }

    private Form formInTheJdk(Class<?> type) {
        String name = type.getName();
        String inUtil = name.startsWith("java.util.") ? name.substring("java.util.".length()) : "";
        Kind kind = ObjectReader.of(type).kind;
        if (kind == Kind.SEQUENCE
                || kind == Kind.SET
                || kind == Kind.MAP
                || MORE_COLLECTIONS.contains(" " + inUtil + " ")) {
            return collectionForm(type);
        } else if (JdkValues.isText(type)) {
            return Form.TEXT;
        } else if (JdkValues.isHolder(type)) {
            return Form.HOLDER;
        } else if (inUtil.startsWith("Collections$")) {
            String field = Map.class.isAssignableFrom(type) ? "m" : "c";
            viewed = FieldReader.named(type, inUtil.endsWith("SetFromMap") ? "s" : field);
            return viewed == null ? Form.UNREADABLE : Form.VIEW;
        }
        boolean isALock = inUtil.startsWith("concurrent.locks.Reentrant") && !name.contains("$");
        return type == Object.class || isALock ? Form.FIELDS : Form.UNREADABLE;
    }

    private static Form collectionForm(Class<?> type) {
        if (Map.class.isAssignableFrom(type)) {
            return Form.MAP;
        }
        return Set.class.isAssignableFrom(type)
                ? Form.SET
                : Collection.class.isAssignableFrom(type) ? Form.LIST : Form.FIELDS;
    }
}
