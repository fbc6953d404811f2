package gatewalk.probe;

import java.io.File;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.Reader;
import java.io.StringWriter;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.Properties;
import org.junit.runner.JUnitCore;
import org.junit.runner.Result;
import org.junit.runners.model.InitializationError;
import org.robolectric.RobolectricTestRunner;

/**
 * Answers requests that appear in a folder, until it has been idle for too long or the folder is taken away.
 *
 * <p>Each request is one Robolectric test. So it gets a new application and the resources that it names, while the
 * sandbox, which is what takes long to start, stays. The app's own classes come with the first request, so the
 * sandbox can start while they are being built.
 */
public final class Probe {
    static final String MAILBOX = "gatewalk.mailbox";
    static final String HAS_APP = "gatewalk.hasApp";
    private static final long POLL_MILLIS = 10;
    private static final long WATCH_MILLIS = 100;

    private Probe() { }

    public static void main(String[] args) throws Exception {
        Path mailbox = Path.of(System.getProperty(MAILBOX));
        Duration patience = Duration.ofSeconds(Long.parseLong(args[0]));
        Thread watcher = new Thread(() -> haltWithout(mailbox.resolve("open")));
        watcher.setDaemon(true);
        watcher.start();
        if (!Files.exists(mailbox.resolve("classes.txt"))) {
            new JUnitCore().run(new Runner(null));
        }
        while (appears(mailbox.resolve("request.json"), patience)) {
            if (System.setProperty(HAS_APP, "true") == null) {
                addClasses(mailbox.resolve("classes.txt"));
            }
            Properties resources = new Properties();
            try (Reader reader = Files.newBufferedReader(mailbox.resolve("resources.properties"))) {
                resources.load(reader);
            }
            Result result = new JUnitCore().run(new Runner(resources));
            Files.delete(mailbox.resolve("request.json"));
            if (!result.wasSuccessful()) {
                StringWriter trace = new StringWriter();
                result.getFailures().get(0).getException().printStackTrace(new PrintWriter(trace));
                System.err.println(trace);
                System.exit(1);
            }
            Files.move(mailbox.resolve("draft.json"), mailbox.resolve("answer.json"), StandardCopyOption.ATOMIC_MOVE);
        }
        System.exit(0);
    }

    /** This is the method that `java.lang.instrument` specifies for a system class loader. */
    private static void addClasses(Path list) throws IOException, ReflectiveOperationException {
        ClassLoader loader = ClassLoader.getSystemClassLoader();
        Method append = loader.getClass().getDeclaredMethod("appendToClassPathForInstrumentation", String.class);
        append.setAccessible(true);
        for (String entry : Files.readString(list).split(File.pathSeparator)) {
            if (!entry.isEmpty()) {
                append.invoke(loader, entry);
            }
        }
    }

    private static boolean appears(Path file, Duration patience) throws InterruptedException {
        long start = System.nanoTime();
        while (!Files.exists(file)) {
            if (System.nanoTime() - start > patience.toNanos()) {
                return false;
            }
            Thread.sleep(POLL_MILLIS);
        }
        return true;
    }

    /** This also ends a render that hangs in a view's own code. */
    private static void haltWithout(Path file) {
        try {
            while (Files.exists(file)) {
                Thread.sleep(WATCH_MILLIS);
            }
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
        }
        Runtime.getRuntime().halt(0);
    }

    /** Is given the resources, which Robolectric would take from the classpath. With null it has only Android's. */
    private static final class Runner extends RobolectricTestRunner {
        private final Properties resources;

        Runner(Properties resources) throws InitializationError {
            super(Session.class);
            this.resources = resources;
        }

        @Override
        protected Properties getBuildSystemApiProperties() {
            return resources;
        }
    }
}
