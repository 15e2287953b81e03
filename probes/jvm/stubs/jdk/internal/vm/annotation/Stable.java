package jdk.internal.vm.annotation;

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;

/** Only to compile against. The JVM obeys it in classes on the boot class path. */
@Retention(RetentionPolicy.RUNTIME)
public @interface Stable {}
