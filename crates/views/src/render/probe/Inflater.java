package gatewalk.probe;

import android.app.Activity;
import android.content.Context;
import android.content.res.Resources;
import android.util.AttributeSet;
import android.util.TypedValue;
import android.view.LayoutInflater;
import android.view.View;
import android.view.ViewGroup;
import android.widget.FrameLayout;
import java.util.IdentityHashMap;
import java.util.Map;
import org.xmlpull.v1.XmlPullParser;

/** Inflates as the activity does, and remembers the line that each view came from. */
final class Inflater implements LayoutInflater.Factory2 {
    private final LayoutInflater.Factory2 activityFactory;
    private final LayoutInflater inflater;
    private final Map<View, String> origins = new IdentityHashMap<>();
    private String lastOrigin;

    Inflater(Activity activity) {
        activityFactory = activity.getLayoutInflater().getFactory2();
        inflater = activity.getLayoutInflater().cloneInContext(activity);
        inflater.setFactory2(this);
    }

    Context context() {
        return inflater.getContext();
    }

    View inflate(int layout, ViewGroup parent, boolean attaches) {
        try {
            return inflater.inflate(layout, parent, attaches);
        } catch (RuntimeException | LinkageError failure) {
            throw Refusal.of(failure, lastOrigin);
        }
    }

    /** A view that no XML describes. */
    View create(String name) {
        try {
            return inflater.createView(name.contains(".") ? name : "android.widget." + name, null, null);
        } catch (ClassNotFoundException failure) {
            throw Refusal.of(failure, null);
        }
    }

    /** Where a view came from, like `layout-land/cart.xml:12`, or null for a view that code made. */
    String originOf(View view) {
        return origins.get(view);
    }

    @Override
    public View onCreateView(View parent, String name, Context context, AttributeSet attributes) {
        String origin = origin(context.getResources(), attributes);
        lastOrigin = origin;
        try {
            View view = create(parent, name, context, attributes);
            origins.put(view, origin);
            return view;
        } catch (ClassNotFoundException failure) {
            boolean binds = "layout".equals(name);
            throw new Refusal("class", origin, binds ? "data binding is not built here" : "there is no class " + name);
        }
    }

    @Override
    public View onCreateView(String name, Context context, AttributeSet attributes) {
        return onCreateView(null, name, context, attributes);
    }

    private View create(View parent, String name, Context context, AttributeSet attributes)
        throws ClassNotFoundException {
        // A fragment would run the app, with its injection and its network. A fixture can fill the frame instead.
        if ("fragment".equals(name) || name.endsWith(".FragmentContainerView")) {
            return new FrameLayout(context, attributes);
        }
        View view = activityFactory == null ? null : activityFactory.onCreateView(parent, name, context, attributes);
        if (view != null) {
            return view;
        }
        return name.contains(".")
            ? inflater.createView(context, name, null, attributes)
            : inflater.onCreateView(context, parent, name, attributes);
    }

    private static String origin(Resources resources, AttributeSet attributes) {
        int layout = Resources.getAttributeSetSourceResId(attributes);
        if (layout == Resources.ID_NULL || "android".equals(resources.getResourcePackageName(layout))
            || !(attributes instanceof XmlPullParser parser)) {
            return null;
        }
        TypedValue file = new TypedValue();
        resources.getValue(layout, file, true);
        return file.string.toString().replaceFirst("^res/", "") + ":" + parser.getLineNumber();
    }
}
