package gatewalk.probe;

import android.content.Context;
import android.content.res.Resources;
import android.view.View;

/** Resources and classes by name, since the probe is compiled without the app. */
final class Names {
    private Names() { }

    /** The id of `name`, `android:name` or `@type/name`, or 0. */
    static int find(Context context, String type, String name) {
        return context.getResources().getIdentifier(name.replaceFirst("^@", ""), type, context.getPackageName());
    }

    /** `name` for the app's resources, and `android:name` for the framework's. */
    static String of(Context context, int id) {
        try {
            Resources resources = context.getResources();
            String prefix = "android".equals(resources.getResourcePackageName(id)) ? "android:" : "";
            return prefix + resources.getResourceEntryName(id);
        } catch (Resources.NotFoundException generated) {
            return null;
        }
    }

    static String idOf(View view) {
        return view.getId() == View.NO_ID ? null : of(view.getContext(), view.getId());
    }

    /** Whether the view's class, or one that it extends, has one of these simple names. */
    static boolean isA(View view, String... names) {
        for (Class<?> type = view.getClass(); type != null; type = type.getSuperclass()) {
            for (String name : names) {
                if (name.equals(type.getSimpleName())) {
                    return true;
                }
            }
        }
        return false;
    }
}
