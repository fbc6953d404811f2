package gatewalk.probe;

import android.graphics.Matrix;
import android.graphics.RectF;
import android.view.View;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.json.JSONArray;
import org.json.JSONException;
import org.json.JSONObject;

/** Describes what a view of Compose holds, from its semantics tree, in the terms of views. */
final class Semantics {
    private final Matrix toScreen;

    private Semantics(Matrix toScreen) {
        this.toScreen = toScreen;
    }

    static boolean isRoot(View view) {
        return Names.isA(view, "AndroidComposeView");
    }

    static JSONArray of(View root, Matrix toScreen) throws JSONException {
        Object node = Reflect.call(Reflect.call(root, "getSemanticsOwner"), "getUnmergedRootSemanticsNode");
        return new Semantics(toScreen).children(node, false);
    }

    private JSONArray children(Object parent, boolean isScrolled) throws JSONException {
        JSONArray described = new JSONArray();
        for (Object child : Reflect.<List<?>>call(parent, "getChildren")) {
            // A lazy list composes rows ahead, and places them only when they come into sight.
            if (Reflect.<Boolean>call(Reflect.call(child, "getLayoutInfo"), "isPlaced")) {
                described.put(describe(child, isScrolled));
            }
        }
        return described;
    }

    private JSONObject describe(Object node, boolean isScrolled) throws JSONException {
        Map<String, Object> facts = new HashMap<>();
        for (Map.Entry<?, ?> fact : Reflect.<Iterable<Map.Entry<?, ?>>>call(node, "getConfig")) {
            facts.put(Reflect.call(fact.getKey(), "getName"), fact.getValue());
        }
        long position = Reflect.call(node, "getPositionInRoot");
        long size = Reflect.call(node, "getSize");
        RectF plain = new RectF(0, 0, (int) (size >> 32), (int) size);
        plain.offset(Float.intBitsToFloat((int) (position >> 32)), Float.intBitsToFloat((int) position));
        RectF bounds = transformed(node, plain);
        boolean isEditable = facts.containsKey("EditableText");
        Map<String, Boolean> state = state(facts);
        JSONObject described = new JSONObject().put("id", facts.get("TestTag"))
            .put("class", isEditable ? "TextField" : String.valueOf(facts.getOrDefault("Role",
                facts.containsKey("Text") ? "Text" : "Box")))
            .put("text", words(facts.get(isEditable ? "EditableText" : "Text")))
            .put("description", words(facts.get("ContentDescription")))
            .put("state", new JSONArray(state.keySet())).put("bounds", Tree.onScreen(new RectF(bounds), toScreen))
            .put("children", children(node, isScrolled || state.containsKey("scrolls_x")
                || state.containsKey("scrolls_y")));
        if (state.containsKey("clickable")) {
            described.put("touch", Tree.onScreen(touchArea(node, bounds), toScreen));
        }
        RectF visible = box(Reflect.call(node, "getBoundsInRoot"));
        if (!isScrolled && !visible.contains(bounds)) {
            described.put("clip", Tree.onScreen(visible, toScreen));
        }
        if (!isEditable && !described.isNull("text") && facts.containsKey("GetTextLayoutResult")) {
            List<Object> results = new ArrayList<>();
            Reflect.call(Reflect.call(facts.get("GetTextLayoutResult"), "getAction"), "invoke", results);
            described.put("text_layout",
                results.isEmpty() ? null : ComposeText.describe(results.get(0), plain, toScreen));
        }
        return described;
    }

    /** The box around a node after it has been rotated or scaled, which moves its corner and not its size. */
    private static RectF transformed(Object node, RectF plain) {
        Object place = Reflect.call(node, "findCoordinatorToGetBounds");
        if (place == null || !Reflect.<Boolean>call(place, "isAttached")) {
            return plain;
        }
        Object root = Reflect.call(Reflect.type("androidx.compose.ui.layout.LayoutCoordinatesKt"),
            "findRootCoordinates", place);
        return box(Reflect.call(root, "localBoundingBoxOf", place, false));
    }

    private static Map<String, Boolean> state(Map<String, Object> facts) {
        Map<String, Boolean> state = new LinkedHashMap<>();
        state.put("disabled", facts.containsKey("Disabled"));
        state.put("clickable", facts.containsKey("OnClick"));
        state.put("long_clickable", facts.containsKey("OnLongClick"));
        state.put("checkable", facts.containsKey("ToggleableState"));
        state.put("checked", "On".equals(String.valueOf(facts.get("ToggleableState"))));
        state.put("selected", Boolean.TRUE.equals(facts.get("Selected")));
        state.put("focused", Boolean.TRUE.equals(facts.get("Focused")));
        state.put("editable", facts.containsKey("EditableText"));
        state.put("password", facts.containsKey("Password"));
        state.put("scrolls_x", facts.containsKey("HorizontalScrollAxisRange"));
        state.put("scrolls_y", facts.containsKey("VerticalScrollAxisRange"));
        state.put("image", "Image".equals(String.valueOf(facts.get("Role"))));
        state.put("labelled", facts.containsKey("OnClick") && Reflect.call(facts.get("OnClick"), "getLabel") != null);
        state.put("decorative", facts.containsKey("InvisibleToUser") || facts.containsKey("HideFromAccessibility"));
        // Material marks its surfaces so, and those have a background.
        state.put("filled", facts.containsKey("IsContainer"));
        state.put("lets_children_out", true);
        state.values().removeIf(holds -> !holds);
        return state;
    }

    /** Compose takes a touch near a small control, so the room that its layout reserves counts, padding included. */
    private static RectF touchArea(Object node, RectF bounds) {
        Object layout = Reflect.call(node, "getLayoutInfo");
        RectF area = new RectF(bounds);
        area.inset(Math.min(0, bounds.width() - Reflect.<Integer>call(layout, "getWidth")) / 2,
            Math.min(0, bounds.height() - Reflect.<Integer>call(layout, "getHeight")) / 2);
        return area;
    }

    private static RectF box(Object rect) {
        return new RectF(Reflect.<Float>call(rect, "getLeft"), Reflect.<Float>call(rect, "getTop"),
            Reflect.<Float>call(rect, "getRight"), Reflect.<Float>call(rect, "getBottom"));
    }

    private static String words(Object value) {
        String text = value instanceof List<?> parts
            ? parts.stream().map(String::valueOf).collect(Collectors.joining(" ")) : String.valueOf(value);
        return value == null || text.isEmpty() ? null : text;
    }
}
