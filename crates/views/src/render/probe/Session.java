package gatewalk.probe;

import android.app.Application;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.json.JSONArray;
import org.json.JSONException;
import org.json.JSONObject;
import org.junit.Test;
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

    private static JSONArray draw(JSONObject request) throws IOException, JSONException {
        JSONArray drawn = new JSONArray();
        JSONArray shots = request.getJSONArray("shots");
        for (int i = 0; i < shots.length(); i++) {
            JSONObject shot = shots.getJSONObject(i);
            try (Host host = new Host(shot)) {
                Inflater inflater = new Inflater(host.activity());
                Stage stage = new Stage(host.activity(), shot.getInt("width"), shot.getInt("height"));
                Fixture fixture = new Fixture(inflater, request.getJSONObject("samples"));
                fixture.fill(stage, request.getString("layout"), request.optJSONObject("merge"));
                fixture.apply(stage, request.getJSONObject("fixture"), "");
                host.show(stage);
                stage.save(Path.of(shot.getString("image")));
                JSONArray views = new Tree(stage, inflater).views();
                drawn.put(new JSONObject().put("theme", host.theme()).put("views", views)
                    .put("mirrors_unasked", host.mirrorsUnasked()));
            }
        }
        return drawn;
    }
}
