package gatewalk.probe;

import android.content.Context;
import android.graphics.Bitmap;
import android.graphics.BitmapFactory;
import android.graphics.Color;
import android.graphics.drawable.BitmapDrawable;
import android.graphics.drawable.ColorDrawable;
import android.graphics.drawable.Drawable;
import android.view.View;
import android.widget.Checkable;
import android.widget.ImageView;
import android.widget.ProgressBar;
import android.widget.TextView;

/** Sets one field of a fixture on one view, or says why it does not fit. */
final class Fields {
    private Fields() { }

    static void set(View view, String name, Object value, String path) {
        Context context = view.getContext();
        String text = value.toString();
        switch (name) {
            case "text" -> as(TextView.class, view, path).setText(text);
            case "string" -> as(TextView.class, view, path).setText(resource(context, "string", text, path));
            case "hint" -> as(TextView.class, view, path).setHint(text);
            case "text_color" -> as(TextView.class, view, path).setTextColor(color(context, text, path));
            case "description" -> view.setContentDescription(text);
            case "visibility" -> view.setVisibility(
                "visible".equals(text) ? View.VISIBLE : "gone".equals(text) ? View.GONE : View.INVISIBLE);
            case "enabled" -> view.setEnabled((Boolean) value);
            case "selected" -> view.setSelected((Boolean) value);
            case "activated" -> view.setActivated((Boolean) value);
            case "clickable" -> view.setClickable((Boolean) value);
            case "checked" -> as(Checkable.class, view, path).setChecked((Boolean) value);
            case "progress" -> setProgress(as(ProgressBar.class, view, path), (Integer) value, path);
            case "image" -> as(ImageView.class, view, path).setImageDrawable(drawable(context, text, path));
            case "background" -> view.setBackground(drawable(context, text, path));
            default -> throw new IllegalArgumentException("the probe knows no field " + name);
        }
    }

    static <T> T as(Class<T> type, View view, String path) {
        if (!type.isInstance(view)) {
            String misfit = "this needs a kind of " + type.getSimpleName() + ", and the view's class is ";
            throw new Refusal("field", path, misfit + view.getClass().getSimpleName());
        }
        return type.cast(view);
    }

    private static void setProgress(ProgressBar bar, int progress, String path) {
        bar.setProgress(progress);
        if (bar.isIndeterminate() || bar.getProgress() != progress) {
            String range = "goes from " + bar.getMin() + " to " + bar.getMax();
            throw new Refusal("field", path, "the bar " + (bar.isIndeterminate() ? "is indeterminate" : range));
        }
    }

    private static int resource(Context context, String type, String name, String path) {
        int id = Names.find(context, type, name);
        if (id == 0) {
            throw new Refusal("field", path, "the build has no resource " + name);
        }
        return id;
    }

    private static int color(Context context, String value, String path) {
        return value.startsWith("#")
            ? Color.parseColor(value)
            : context.getColor(resource(context, "color", value, path));
    }

    private static Drawable drawable(Context context, String value, String path) {
        if (value.startsWith("#")) {
            return new ColorDrawable(Color.parseColor(value));
        }
        if (value.startsWith("@")) {
            return context.getDrawable(resource(context, "drawable", value, path));
        }
        Bitmap bitmap = BitmapFactory.decodeFile(value);
        if (bitmap == null) {
            throw new Refusal("field", path, value + " is not a PNG, JPEG, GIF or WebP picture");
        }
        return new BitmapDrawable(context.getResources(), bitmap);
    }
}
