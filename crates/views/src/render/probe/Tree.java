package gatewalk.probe;

import android.graphics.Matrix;
import android.graphics.Rect;
import android.graphics.RectF;
import android.graphics.drawable.RippleDrawable;
import android.view.View;
import android.view.ViewGroup;
import android.widget.AbsSeekBar;
import android.widget.Checkable;
import android.widget.EditText;
import android.widget.ImageView;
import android.widget.TextView;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.json.JSONArray;
import org.json.JSONException;
import org.json.JSONObject;

/** Describes the views on the stage. It gives facts, and Gatewalk judges them. */
final class Tree {
    private final Stage stage;
    private final Function<View, String> origins;
    private final Set<Integer> labelled = new HashSet<>();

    Tree(Stage stage, Function<View, String> origins) {
        this.stage = stage;
        this.origins = origins;
        flatten(stage).forEach(view -> labelled.add(view.getLabelFor()));
        labelled.remove(View.NO_ID);
    }

    static List<View> flatten(View top) {
        List<View> all = new ArrayList<>(List.of(top));
        for (int i = 0; i < all.size(); i++) {
            all.addAll(childrenOf(all.get(i)));
        }
        return all;
    }

    private static List<View> childrenOf(View view) {
        List<View> children = new ArrayList<>();
        for (int i = 0; view instanceof ViewGroup group && i < group.getChildCount(); i++) {
            children.add(group.getChildAt(i));
        }
        return children;
    }

    JSONArray views() throws JSONException {
        JSONArray views = children(stage, new Matrix());
        for (View window : stage.windows()) {
            Rect place = Windows.place(window, stage);
            Matrix toScreen = new Matrix();
            toScreen.setTranslate(place.left, place.top);
            views.put(describe(window, toScreen).put("class", "Window"));
        }
        return views;
    }

    private JSONArray children(View parent, Matrix parentToScreen) throws JSONException {
        if (Semantics.isRoot(parent)) {
            return Semantics.of(parent, parentToScreen);
        }
        JSONArray described = new JSONArray();
        for (View child : childrenOf(parent)) {
            Matrix toScreen = new Matrix(parentToScreen);
            toScreen.preTranslate(child.getLeft() - parent.getScrollX(), child.getTop() - parent.getScrollY());
            toScreen.preConcat(child.getMatrix());
            described.put(describe(child, toScreen));
        }
        return described;
    }

    private JSONObject describe(View view, Matrix toScreen) throws JSONException {
        JSONObject node = new JSONObject().put("id", Names.idOf(view)).put("class", view.getClass().getName())
            .put("description", text(view.getContentDescription())).put("state", state(view))
            .put("source", origins.apply(view))
            .put("bounds", onScreen(new RectF(0, 0, view.getWidth(), view.getHeight()), toScreen))
            .put("padding", sides(view.getPaddingLeft(), view.getPaddingTop(), view.getPaddingRight(),
                view.getPaddingBottom()))
            .put("elevation", Math.round(view.getZ()))
            .put("children", children(view, toScreen));
        if (view.getLayoutParams() instanceof ViewGroup.MarginLayoutParams its) {
            node.put("margins", sides(its.leftMargin, its.topMargin, its.rightMargin, its.bottomMargin));
        }
        if (view instanceof TextView textView) {
            node.put("text", text(textView.getText())).put("hint", text(textView.getHint()))
                .put("text_layout", Text.describe(textView, toScreen));
        }
        return node;
    }

    private JSONArray state(View view) {
        Map<String, Boolean> state = new LinkedHashMap<>();
        state.put("gone", view.getVisibility() == View.GONE);
        state.put("invisible", view.getVisibility() == View.INVISIBLE || view.getAlpha() == 0);
        state.put("disabled", !view.isEnabled());
        state.put("clickable", (view.isClickable() || view instanceof AbsSeekBar) && !isProse(view));
        state.put("long_clickable", view.isLongClickable() && !isProse(view));
        state.put("checkable", view instanceof Checkable && view.createAccessibilityNodeInfo().isCheckable());
        state.put("checked", view instanceof Checkable box && box.isChecked());
        state.put("selected", view.isSelected());
        state.put("activated", view.isActivated());
        state.put("focused", view.isFocused());
        state.put("editable", view instanceof EditText);
        state.put("image", view instanceof ImageView image && image.getDrawable() != null);
        state.put("labelled", labelled.contains(view.getId()));
        state.put("decorative", view.getImportantForAccessibility() == View.IMPORTANT_FOR_ACCESSIBILITY_NO);
        state.put("filled", view.getBackground() != null && !(view.getBackground().getAlpha() == 0 || isRipple(view)));
        state.put("shifted", view.getTranslationX() != 0 || view.getTranslationY() != 0);
        state.put("scrolls_x", scrolls(view, "Horizontally", "HorizontalScrollView", "ViewPager", "Gallery",
            "DrawerLayout", "SlidingPaneLayout"));
        state.put("scrolls_y", scrolls(view, "Vertically", "ScrollView", "NestedScrollView", "AbsListView",
            "CoordinatorLayout", "NumberPicker", "SlidingDrawer"));
        if (view instanceof ViewGroup group) {
            state.put("lets_children_out", !group.getClipChildren());
            state.put("draws_in_padding", !group.getClipToPadding());
        }
        state.values().removeIf(holds -> !holds);
        return new JSONArray(state.keySet());
    }

    /** Text with links, or that can be selected, calls itself clickable. */
    private static boolean isProse(View view) {
        return view instanceof TextView text && !(view instanceof EditText) && text.getMovementMethod() != null;
    }

    private static boolean isRipple(View view) {
        return view.getBackground() instanceof RippleDrawable ripple
            && ripple.getNumberOfLayers() == (ripple.findDrawableByLayerId(android.R.id.mask) == null ? 0 : 1);
    }

    private static boolean scrolls(View view, String direction, String... classes) {
        if (!Names.isA(view, "RecyclerView")) {
            boolean isVertical = "Vertically".equals(direction);
            return Names.isA(view, classes) || view instanceof ViewGroup
                && (isVertical ? view.canScrollVertically(1) : view.canScrollHorizontally(1));
        }
        try {
            Object manager = view.getClass().getMethod("getLayoutManager").invoke(view);
            return manager != null && (Boolean) view.getClass().getMethod("getLayoutManager").getReturnType()
                .getMethod("canScroll" + direction).invoke(manager);
        } catch (ReflectiveOperationException failure) {
            throw Refusal.of(failure, null);
        }
    }

    private static String text(CharSequence text) {
        return text == null || text.length() == 0 ? null : text.toString();
    }

    static JSONObject onScreen(RectF box, Matrix toScreen) throws JSONException {
        toScreen.mapRect(box);
        return sides(Math.round(box.left), Math.round(box.top), Math.round(box.right), Math.round(box.bottom));
    }

    private static JSONObject sides(int left, int top, int right, int bottom) throws JSONException {
        return new JSONObject().put("left", left).put("top", top).put("right", right).put("bottom", bottom);
    }
}
