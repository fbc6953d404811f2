package gatewalk.probe;

import android.view.View;
import android.view.ViewGroup;
import android.view.ViewStub;
import android.widget.LinearLayout;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.json.JSONArray;
import org.json.JSONException;
import org.json.JSONObject;

/** Finds the views that a fixture names, and fills lists and containers. Gatewalk has checked its shape. */
final class Fixture {
    private final Inflater inflater;
    /** What `tools:` attributes say, by the view's origin. */
    private final JSONObject samples;

    Fixture(Inflater inflater, JSONObject samples) {
        this.inflater = inflater;
        this.samples = samples;
    }

    /** `merge` describes the parent that a `merge` root is meant for, or is null. */
    void fill(Stage stage, String layout, JSONObject merge) throws JSONException {
        ViewGroup parent = stage;
        if (merge != null) {
            parent = (ViewGroup) inflater.create(merge.getString("class"));
            if (parent instanceof LinearLayout line && merge.getBoolean("vertical")) {
                line.setOrientation(LinearLayout.VERTICAL);
            }
            stage.addView(parent);
        }
        inflater.inflate(layout(layout, null), parent, true);
        applySamples(stage);
    }

    void apply(View scope, JSONObject fixture, String path) throws JSONException {
        Map<String, List<View>> byId = new TreeMap<>();
        for (View view : Tree.flatten(scope)) {
            String id = Names.idOf(view);
            if (id != null) {
                byId.computeIfAbsent(id, unused -> new ArrayList<>()).add(view);
            }
        }
        for (Iterator<String> ids = fixture.keys(); ids.hasNext();) {
            String id = ids.next();
            List<View> views = byId.getOrDefault(id, byId.get("android:" + id));
            if (views == null) {
                throw new Refusal("id", path + id, "no view there has this id", byId.keySet());
            }
            for (View view : views) {
                set(view, fixture.getJSONObject(id), path + id);
            }
        }
    }

    private void set(View named, JSONObject fields, String path) throws JSONException {
        View view = named;
        if (view instanceof ViewStub stub && !"gone".equals(fields.optString("visibility"))) {
            view = stub.inflate();
            applySamples(view);
        }
        for (Iterator<String> names = fields.keys(); names.hasNext();) {
            String name = names.next();
            if (!List.of("layout", "rows", "views").contains(name)) {
                Fields.set(view, name, fields.get(name), path + "." + name);
            }
        }
        if (fields.has("layout") || fields.has("rows")) {
            fillRows(Fields.as(ViewGroup.class, view, path + (fields.has("rows") ? ".rows" : ".layout")), fields, path);
        } else if (fields.has("views")) {
            apply(view, fields.getJSONObject("views"), path + ".views.");
        }
    }

    /** Every row is made at once, so that a mistake in one that is out of sight is still found. */
    private void fillRows(ViewGroup list, JSONObject fields, String path) throws JSONException {
        Rows holder = Rows.of(list);
        List<View> made = new ArrayList<>();
        JSONArray rows = fields.optJSONArray("rows");
        for (int i = 0; i < (rows == null ? 1 : rows.length()); i++) {
            JSONObject row = rows == null ? fields : rows.getJSONObject(i);
            String place = rows == null ? path + ".views." : path + ".rows[" + i + "].";
            int layout = layout(row.optString("layout", fields.optString("layout")), path + ".layout");
            View view = inflater.inflate(layout, list, false);
            applySamples(view);
            apply(view, row.has("views") ? row.getJSONObject("views") : new JSONObject(), place);
            made.add(view);
        }
        holder.show(made);
    }

    private void applySamples(View scope) throws JSONException {
        for (View view : Tree.flatten(scope)) {
            String origin = inflater.originOf(view);
            JSONObject fields = origin == null ? null : samples.optJSONObject(origin);
            try {
                if (fields != null) {
                    set(view, fields, origin);
                }
            } catch (Refusal refusal) {
                // As in Android Studio, a sample that does not fit is passed over.
                if (!refusal.isMisfit()) {
                    throw refusal;
                }
            }
        }
    }

    private int layout(String name, String path) {
        int id = Names.find(inflater.context(), "layout", name);
        if (id == 0) {
            throw new Refusal(path == null ? "layout" : "field", path, "the build has no layout " + name);
        }
        return id;
    }
}
