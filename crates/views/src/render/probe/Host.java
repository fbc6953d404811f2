package gatewalk.probe;

import android.app.Activity;
import android.content.Context;
import android.content.pm.ApplicationInfo;
import android.content.res.Resources;
import android.util.LayoutDirection;
import android.util.TypedValue;
import android.view.View;
import android.view.ViewGroup;
import java.time.Duration;
import java.util.List;
import org.json.JSONException;
import org.json.JSONObject;
import org.robolectric.Robolectric;
import org.robolectric.RuntimeEnvironment;
import org.robolectric.android.controller.ActivityController;
import org.robolectric.shadows.ShadowChoreographer;
import org.robolectric.shadows.ShadowLooper;

/** An empty activity, in the configuration and the theme of one picture. */
final class Host implements AutoCloseable {
    /** The themes for a module that names none, such as a library. The first that exists is taken. */
    private static final List<String> THEMES = List.of(
        "Theme.Material3.DayNight.NoActionBar",
        "Theme.MaterialComponents.DayNight.NoActionBar",
        "Theme.AppCompat.DayNight.NoActionBar");
    /** This is long enough for a checkbox or a floating label to finish moving. */
    private static final Duration SETTLE = Duration.ofMillis(500);
    private static final Duration FRAME = Duration.ofMillis(50);

    private final ActivityController<? extends Activity> controller;
    private final String theme;
    private final boolean mirrors;

    /** `plain` is the activity for a theme that is not AppCompat's. */
    Host(JSONObject shot, Class<? extends Activity> plain) throws JSONException {
        RuntimeEnvironment.setQualifiers(shot.getString("qualifiers"));
        RuntimeEnvironment.setFontScale((float) shot.getDouble("font_scale"));
        Context app = RuntimeEnvironment.getApplication();
        int style = style(app, shot);
        theme = Names.of(app, style);
        controller = Robolectric.buildActivity(activityFor(app, style, plain));
        ApplicationInfo info = activity().getApplicationInfo();
        mirrors = (info.flags & ApplicationInfo.FLAG_SUPPORTS_RTL) != 0;
        // A library's manifest leaves this to the app.
        info.flags |= ApplicationInfo.FLAG_SUPPORTS_RTL;
        activity().setTheme(style);
        controller.create();
        // This gives the window the lifecycle that Compose looks for.
        activity().setContentView(new View(activity()));
    }

    private static int style(Context app, JSONObject shot) throws JSONException {
        if (!shot.isNull("theme")) {
            int named = Names.find(app, "style", shot.getString("theme"));
            if (named == 0) {
                throw new Refusal("theme", null, "there is no theme " + shot.getString("theme"));
            }
            return named;
        }
        if (app.getApplicationInfo().theme != 0) {
            return app.getApplicationInfo().theme;
        }
        int plain = shot.getBoolean("night") ? android.R.style.Theme_Material : android.R.style.Theme_Material_Light;
        return THEMES.stream().map(name -> Names.find(app, "style", name)).filter(id -> id != 0).findFirst()
            .orElse(plain);
    }

    /** AppCompat's activity inflates a Button as AppCompat's or Material's, and accepts only its own themes. */
    private static Class<? extends Activity> activityFor(Context app, int style, Class<? extends Activity> plain) {
        Resources.Theme theme = app.getResources().newTheme();
        theme.applyStyle(style, true);
        int mark = Names.find(app, "attr", "windowActionBar");
        if (mark == 0 || !theme.resolveAttribute(mark, new TypedValue(), true)) {
            return plain;
        }
        try {
            return Class.forName("androidx.appcompat.app.AppCompatActivity").asSubclass(Activity.class);
        } catch (ClassNotFoundException absent) {
            return plain;
        }
    }

    Activity activity() {
        return controller.get();
    }

    String theme() {
        return theme;
    }

    /** Whether the layout runs from right to left although the manifest does not ask for that. */
    boolean mirrorsUnasked() {
        return !mirrors && activity().getResources().getConfiguration().getLayoutDirection() == LayoutDirection.RTL;
    }

    /** Attaches the stage, and lets posted work and animations finish. */
    void show(Stage stage) {
        // The stage is not made the content view, so that no action bar takes a share of the size.
        ((ViewGroup) activity().getWindow().getDecorView()).addView(stage);
        // Frames come at their real pace, or an endless animation would never let the looper rest.
        ShadowChoreographer.setPaused(true);
        ShadowChoreographer.setFrameDelay(FRAME);
        controller.start().postCreate(null).resume().visible();
        settle();
        if (!Windows.over(activity()).isEmpty()) {
            stage.takeWholeScreen();
            settle();
        }
        stage.jumpDrawablesToCurrentState();
    }

    private static void settle() {
        for (long frame = 0; frame < SETTLE.dividedBy(FRAME); frame++) {
            ShadowLooper.shadowMainLooper().idleFor(FRAME);
        }
    }

    @Override
    public void close() {
        controller.close();
        // Compose outlives this request, and would wait for ever for a frame that it has asked for.
        ShadowLooper.shadowMainLooper().idleFor(FRAME.multipliedBy(2));
        if (!mirrors) {
            activity().getApplicationInfo().flags &= ~ApplicationInfo.FLAG_SUPPORTS_RTL;
        }
    }
}
