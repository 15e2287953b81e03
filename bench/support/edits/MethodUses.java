import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.tree.IdentifierTree;
import com.sun.source.tree.MemberReferenceTree;
import com.sun.source.tree.MemberSelectTree;
import com.sun.source.tree.MethodTree;
import com.sun.source.tree.Tree;
import com.sun.source.util.JavacTask;
import com.sun.source.util.TreePath;
import com.sun.source.util.TreePathScanner;
import com.sun.source.util.Trees;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import javax.lang.model.element.Element;
import javax.lang.model.element.ElementKind;
import javax.lang.model.element.ExecutableElement;
import javax.lang.model.element.TypeElement;
import javax.lang.model.type.TypeMirror;
import javax.lang.model.util.ElementFilter;
import javax.tools.JavaCompiler;
import javax.tools.ToolProvider;

/**
 * Lists every mention of the methods that can be renamed, as the compiler resolves them.
 *
 * <p>Usage: java MethodUses.java FILE...
 *
 * <p>Prints a line for each: the file, "declaration" or "use", the name and an offset, with tabs
 * between. The offset counts UTF-16 units to the end of a use, or of a declaration's result type.
 */
public final class MethodUses extends TreePathScanner<Void, Void> {
    private final JavacTask task;
    private final Trees trees;

    private MethodUses(JavacTask task) {
        this.task = task;
        this.trees = Trees.instance(task);
    }

    public static void main(String[] files) throws IOException {
        JavaCompiler compiler = ToolProvider.getSystemJavaCompiler();
        var manager = compiler.getStandardFileManager(null, null, StandardCharsets.UTF_8);
        // An annotation whose class is missing must not end the analysis.
        List<String> options = List.of("-proc:none", "-XDshould-stop.ifError=FLOW");
        var sources = manager.getJavaFileObjects(files);
        var task = (JavacTask) compiler.getTask(null, manager, any -> {}, options, null, sources);
        Iterable<? extends CompilationUnitTree> units = task.parse();
        task.analyze();
        for (CompilationUnitTree unit : units) {
            new MethodUses(task).scan(new TreePath(unit), null);
        }
    }

    @Override
    public Void visitMethod(MethodTree tree, Void unused) {
        report("declaration", tree.getReturnType());
        return super.visitMethod(tree, unused);
    }

    @Override
    public Void visitIdentifier(IdentifierTree tree, Void unused) {
        report("use", tree);
        return super.visitIdentifier(tree, unused);
    }

    @Override
    public Void visitMemberSelect(MemberSelectTree tree, Void unused) {
        report("use", tree);
        return super.visitMemberSelect(tree, unused);
    }

    @Override
    public Void visitMemberReference(MemberReferenceTree tree, Void unused) {
        report("use", tree);
        return super.visitMemberReference(tree, unused);
    }

    private void report(String role, Tree landmark) {
        Element element = trees.getElement(getCurrentPath());
        if (element == null || element.getKind() != ElementKind.METHOD || !isOurs(element)) {
            return;
        }
        CompilationUnitTree unit = getCurrentPath().getCompilationUnit();
        long end = trees.getSourcePositions().getEndPosition(unit, landmark);
        TypeMirror owner = element.getEnclosingElement().asType();
        if (end >= 0 && !overridesForeign((ExecutableElement) element, owner)) {
            String file = unit.getSourceFile().getName();
            System.out.println(file + "\t" + role + "\t" + element.getSimpleName() + "\t" + end);
        }
    }

    private boolean isOurs(Element element) {
        // An array's clone() is in no module.
        var module = task.getElements().getModuleOf(element);
        return module != null && module.isUnnamed();
    }

    private boolean overridesForeign(ExecutableElement method, TypeMirror type) {
        var owner = (TypeElement) method.getEnclosingElement();
        for (TypeMirror parent : task.getTypes().directSupertypes(type)) {
            var members = task.getTypes().asElement(parent).getEnclosedElements();
            for (ExecutableElement other : ElementFilter.methodsIn(members)) {
                if (task.getElements().overrides(method, other, owner) && !isOurs(other)) {
                    return true;
                }
            }
            if (overridesForeign(method, parent)) {
                return true;
            }
        }
        return false;
    }
}
