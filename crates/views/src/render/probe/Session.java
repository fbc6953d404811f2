package gatewalk.probe;

import android.app.Activity;
import android.app.Application;
import android.view.View;
import android.widget.TextView;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import org.json.JSONArray;
import org.json.JSONException;
import org.json.JSONObject;
import org.junit.Test;
import org.robolectric.Robolectric;
import org.robolectric.android.controller.ActivityController;
import org.robolectric.annotation.Config;
import org.robolectric.annotation.ConscryptMode;
import org.robolectric.annotation.GraphicsMode;
import org.robolectric.annotation.LooperMode;

/** One request, inside the sandbox. The app's own Application class is not started. */
@Config(sdk = 34, application = Application.class)
@ConscryptMode(ConscryptMode.Mode.OFF)
@GraphicsMode(GraphicsMode.Mode.NATIVE)
@LooperMode(LooperMode.Mode.PAUSED)
public final class Session {
    @Test
    public void answer() throws IOException, JSONException {
        if (!Boolean.getBoolean(Probe.HAS_APP)) {
            warmUp();
            return;
        }
        Path mailbox = Path.of(System.getProperty(Probe.MAILBOX));
        JSONObject request = new JSONObject(Files.readString(mailbox.resolve("request.json")));
        JSONObject answer = new JSONObject();
        try {
            answer.put("drawn", draw(request));
        } catch (RuntimeException | LinkageError | StackOverflowError failure) {
            failure.printStackTrace();
            answer.put("refused", Refusal.of(failure, null).toJson());
        }
        // Unlike `writeString`, this lets half a surrogate pair pass.
        Files.write(mailbox.resolve("draft.json"), answer.toString().getBytes("UTF-8"));
    }

    /** Loads the classes, the fonts and the native library that every picture needs. */
    private static void warmUp() {
        try (ActivityController<Activity> controller = Robolectric.buildActivity(Activity.class)) {
            TextView text = new TextView(controller.create().get());
            text.setText("a");
            controller.get().setContentView(text);
            controller.start().resume().visible();
        }
    }

    private static JSONArray draw(JSONObject request) throws IOException, JSONException {
        JSONArray drawn = new JSONArray();
        JSONArray shots = request.getJSONArray("shots");
        Preview preview = request.has("preview") ? new Preview(request.getJSONObject("preview")) : null;
        for (int i = 0; i < shots.length(); i++) {
            JSONObject shot = shots.getJSONObject(i);
            if (preview == null) {
                drawn.put(layout(request, shot).put("shot", i));
            }
            for (int value = 0; preview != null && value < preview.values().size(); value++) {
                drawn.put(preview(preview, value, shot).put("shot", i));
            }
        }
        return drawn;
    }

    private static JSONObject layout(JSONObject request, JSONObject shot) throws IOException, JSONException {
        try (Host host = new Host(shot, Activity.class)) {
            Inflater inflater = new Inflater(host.activity());
            Stage stage = new Stage(host.activity(), shot);
            Fixture fixture = new Fixture(inflater, request.getJSONObject("samples"));
            fixture.fill(stage, request.getString("layout"), request.optJSONObject("merge"));
            fixture.apply(stage, request.getJSONObject("fixture"), "");
            host.show(stage);
            return capture(host, stage, inflater::originOf, shot.getString("image"));
        }
    }

    private static JSONObject preview(Preview preview, int value, JSONObject shot) throws IOException, JSONException {
        Class<?> activity = Reflect.type("androidx.activity.ComponentActivity");
        Set<String> ran = Tracer.start();
        // A coroutine hands its failure to its thread, where it would end a real app.
        AtomicReference<Throwable> thrown = new AtomicReference<>();
        Thread.currentThread().setUncaughtExceptionHandler((thread, failure) -> thrown.compareAndSet(null, failure));
        try (Host host = new Host(shot, activity.asSubclass(Activity.class))) {
            Stage stage = new Stage(host.activity(), shot);
            stage.addView(preview.view(host.activity(), preview.values().get(value)));
            host.show(stage);
            if (thrown.get() != null) {
                throw Refusal.of(thrown.get(), null);
            }
            String suffix = preview.values().size() > 1 ? "-" + (value + 1) : "";
            return capture(host, stage, view -> null, shot.getString("image") + suffix)
                .put("value", suffix.isEmpty() ? null : value + 1).put("has_more_values", preview.hasMoreValues())
                .put("ran", new JSONArray(ran));
        }
    }

    /** `image` is the picture's path without its ending. */
    private static JSONObject capture(Host host, Stage stage, Function<View, String> origins, String image)
        throws IOException, JSONException {
        stage.save(Path.of(image + ".png"));
        return new JSONObject().put("theme", host.theme()).put("views", new Tree(stage, origins).views())
            .put("image", image + ".png").put("width", stage.getWidth()).put("height", stage.getHeight())
            .put("mirrors_unasked", host.mirrorsUnasked());
    }
}
