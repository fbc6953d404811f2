package gatewalk.probe;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.Reader;
import java.io.StringWriter;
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
 * sandbox, which is what takes long to start, stays.
 */
public final class Probe {
    static final String MAILBOX = "gatewalk.mailbox";
    private static final long POLL_MILLIS = 10;
    private static final long WATCH_MILLIS = 100;

    private Probe() { }

    public static void main(String[] args) throws Exception {
        Path mailbox = Path.of(System.getProperty(MAILBOX));
        Duration patience = Duration.ofSeconds(Long.parseLong(args[0]));
        Thread watcher = new Thread(() -> haltWithout(mailbox.resolve("open")));
        watcher.setDaemon(true);
        watcher.start();
        while (appears(mailbox.resolve("request.json"), patience)) {
            Result result = new JUnitCore().run(new Runner(mailbox));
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

    /** Takes the resources from the mailbox, where Robolectric would take them from the classpath. */
    private static final class Runner extends RobolectricTestRunner {
        private final Properties resources = new Properties();

        Runner(Path mailbox) throws InitializationError, IOException {
            super(Session.class);
            try (Reader reader = Files.newBufferedReader(mailbox.resolve("resources.properties"))) {
                resources.load(reader);
            }
        }

        @Override
        protected Properties getBuildSystemApiProperties() {
            return resources;
        }
    }
}
