import java.io.BufferedOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import java.util.zip.ZipOutputStream;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.MethodNode;

/**
 * Makes a stand-in for an SDK platform's jars: the declarations of Android and of the JDK, with bodies that only throw.
 * Unlike Google's, it shows hidden APIs too.
 *
 * <p>Usage: HollowSdk ANDROID_ALL_JAR JMODS_FOLDER PLATFORM_FOLDER
 */
public final class HollowSdk {
    private static final Predicate<String> IS_ANDROID =
        Pattern.compile("^(android|dalvik|javax/microedition|org/(json|xmlpull))/").asPredicate();
    private static final Predicate<String> IS_JAVA = Pattern.compile(
        "^(java/(io|lang|math|net|nio|security|sql|text|time|util)|javax/(crypto|net|security|xml)|org/(w3c|xml))/"
        + "|^javax/annotation/processing/Generated")
        .asPredicate();
    private static final Predicate<String> IS_ANONYMOUS = Pattern.compile("\\$[\\d$]").asPredicate();
    private static final String FAILURE = "java/lang/RuntimeException";

    private HollowSdk() { }

    public static void main(String[] args) throws IOException {
        Map<String, byte[]> entries = new TreeMap<>();
        for (String module : new String[] {"base", "compiler", "logging", "sql", "xml"}) {
            read(Path.of(args[1], "java." + module + ".jmod"), IS_JAVA, entries);
        }
        write(Path.of(args[2], "core-for-system-modules.jar"), entries);
        read(Path.of(args[0]), IS_ANDROID, entries);
        write(Path.of(args[2], "android.jar"), entries);
    }

    private static void read(Path archive, Predicate<String> isWanted, Map<String, byte[]> into) throws IOException {
        try (ZipFile zip = new ZipFile(archive.toFile())) {
            for (ZipEntry entry : zip.stream().toList()) {
                String name = entry.getName().replaceFirst("^classes/", "");
                if (name.endsWith(".class") && isWanted.test(name) && !IS_ANONYMOUS.test(name)) {
                    into.put(name, hollow(zip.getInputStream(entry).readAllBytes()));
                } else if ("AndroidManifest.xml".equals(name) || "resources.arsc".equals(name)) {
                    into.put(name, zip.getInputStream(entry).readAllBytes());
                }
            }
        }
    }

    private static byte[] hollow(byte[] bytes) {
        ClassNode type = new ClassNode();
        new ClassReader(bytes).accept(type, ClassReader.SKIP_CODE | ClassReader.SKIP_DEBUG);
        Predicate<String> isLeftOut = IS_ANDROID.or(IS_JAVA).negate();
        boolean losesParent = type.superName != null && isLeftOut.test(type.superName);
        if (type.interfaces.removeIf(isLeftOut) || losesParent) {
            type.signature = null;
        }
        type.superName = losesParent ? "java/lang/Object" : type.superName;
        // Android's tools read the class files of Java 8.
        type.version = Opcodes.V1_8;
        type.access &= ~Opcodes.ACC_RECORD;
        type.nestHostClass = null;
        type.nestMembers = null;
        type.permittedSubclasses = null;
        type.recordComponents = null;
        type.invisibleAnnotations = null;
        if (type.visibleAnnotations != null) {
            type.visibleAnnotations.removeIf(annotation -> !annotation.desc.startsWith("Ljava/"));
        }
        type.innerClasses.removeIf(inner -> inner.outerName == null || inner.innerName == null);
        type.fields.removeIf(field -> isPrivate(field.access));
        type.methods.removeIf(method -> isPrivate(method.access) && !"<init>()V".equals(method.name + method.desc));
        type.methods.forEach(method -> giveBody(method, type.superName));
        ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
        type.accept(writer);
        return writer.toByteArray();
    }

    private static boolean isPrivate(int access) {
        return (access & (Opcodes.ACC_PUBLIC | Opcodes.ACC_PROTECTED)) == 0;
    }

    /** The Android plugin rewrites each body for unit tests, and expects the one that Google's jar has. */
    private static void giveBody(MethodNode method, String parent) {
        Arrays.asList(method.visibleAnnotations, method.invisibleAnnotations).forEach(annotations -> {
            if (annotations != null) {
                annotations.removeIf(annotation -> annotation.desc.startsWith("Ljdk/"));
            }
        });
        if ((method.access & (Opcodes.ACC_ABSTRACT | Opcodes.ACC_NATIVE)) != 0) {
            return;
        }
        if (parent != null && "<init>".equals(method.name)) {
            method.visitVarInsn(Opcodes.ALOAD, 0);
            method.visitMethodInsn(Opcodes.INVOKESPECIAL, parent, "<init>", "()V", false);
        }
        method.visitTypeInsn(Opcodes.NEW, FAILURE);
        method.visitInsn(Opcodes.DUP);
        method.visitLdcInsn("Stub!");
        method.visitMethodInsn(Opcodes.INVOKESPECIAL, FAILURE, "<init>", "(Ljava/lang/String;)V", false);
        method.visitInsn(Opcodes.ATHROW);
    }

    private static void write(Path jar, Map<String, byte[]> entries) throws IOException {
        try (ZipOutputStream zip = new ZipOutputStream(new BufferedOutputStream(Files.newOutputStream(jar)))) {
            zip.setLevel(1);
            for (Map.Entry<String, byte[]> entry : entries.entrySet()) {
                zip.putNextEntry(new ZipEntry(entry.getKey()));
                zip.write(entry.getValue());
            }
        }
    }
}
