package gatewalk.probe;

import android.content.Context;
import android.view.View;
import java.lang.reflect.Array;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import org.json.JSONException;
import org.json.JSONObject;

/** A preview function, and the values that its parameter's provider gives. */
final class Preview {
    /** The Compose compiler adds an int for each ten parameters, which says whether they have changed. */
    private static final int SLOTS_IN_AN_INT = 10;

    private final Method method;
    /** The position of the parameter that has a provider, or -1. */
    private final int provided;
    private final List<Object> values = new ArrayList<>();
    private boolean hasMoreValues;

    Preview(JSONObject request) throws JSONException {
        String name = request.getString("method");
        method = Arrays.stream(Reflect.type(request.getString("class")).getDeclaredMethods())
            .filter(it -> it.getName().equals(name) && it.getParameterCount() == request.optInt("parameters"))
            .findFirst().orElseThrow();
        JSONObject provider = request.optJSONObject("provider");
        provided = provider == null ? -1 : provider.getInt("position");
        if (provider == null) {
            values.add(null);
            return;
        }
        Object sequence = Reflect.call(Reflect.instance(Reflect.type(provider.getString("class"))), "getValues");
        Iterator<?> all = Reflect.call(sequence, "iterator");
        while (all.hasNext() && values.size() < provider.getInt("limit")) {
            values.add(all.next());
        }
        hasMoreValues = all.hasNext();
    }

    List<Object> values() {
        return values;
    }

    boolean hasMoreValues() {
        return hasMoreValues;
    }

    /** A view that shows the preview, with `LocalInspectionMode` on as in Android Studio. */
    View view(Context context, Object value) {
        Object inspection = Reflect.call(Reflect.type("androidx.compose.ui.platform.InspectionModeKt"),
            "getLocalInspectionMode");
        Object locals = Array.newInstance(Reflect.type("androidx.compose.runtime.ProvidedValue"), 1);
        Array.set(locals, 0, Reflect.call(inspection, "provides", true));
        Object body = Reflect.composable(composer -> compose(composer, value));
        try {
            View view = Reflect.type("androidx.compose.ui.platform.ComposeView").asSubclass(View.class)
                .getConstructor(Context.class).newInstance(context);
            Reflect.call(view, "setContent", Reflect.composable(composer -> Reflect.call(
                Reflect.type("androidx.compose.runtime.CompositionLocalKt"), "CompositionLocalProvider",
                locals, body, composer, 0)));
            return view;
        } catch (ReflectiveOperationException failure) {
            throw Refusal.of(failure, null);
        }
    }

    /** After its own parameters, a composable takes the composer, what has changed, and which get their default. */
    private void compose(Object composer, Object value) {
        Class<?>[] types = method.getParameterTypes();
        int own = Arrays.asList(types).lastIndexOf(Reflect.type("androidx.compose.runtime.Composer"));
        boolean isStatic = Modifier.isStatic(method.getModifiers());
        int firstDefault = own + 2 + Math.max(0, own - (isStatic ? 1 : 0)) / SLOTS_IN_AN_INT;
        Object[] arguments = new Object[types.length];
        for (int i = 0; i < types.length; i++) {
            arguments[i] = i < firstDefault ? Array.get(Array.newInstance(types[i], 1), 0) : -1;
        }
        arguments[own] = composer;
        if (provided >= 0) {
            boolean isBoxed = value != null && !types[provided].isInstance(value) && !(value instanceof Number)
                && !(value instanceof Boolean) && !(value instanceof Character);
            arguments[provided] = isBoxed ? Reflect.call(value, "unbox") : value;
            if (firstDefault < types.length) {
                arguments[firstDefault] = ~(1 << provided);
            }
        }
        Reflect.invoke(method, isStatic ? null : Reflect.instance(method.getDeclaringClass()), arguments);
    }
}
