package gatewalk.probe;

import android.graphics.Matrix;
import android.graphics.RectF;
import java.util.stream.Stream;
import org.json.JSONException;
import org.json.JSONObject;

/** Where the letters of a text in Compose lie, and whether some are missing. */
final class ComposeText {
    /** How far letters reach above and below their baseline, as shares of the font's size. */
    private static final float ASCENT = 0.75f;
    private static final float DESCENT = 0.21f;
    private static final int SLACK = 1;
    /** Compose packs a size's unit and its value into one long. */
    private static final long IN_SP = 1L << 32;
    private static final long DEFAULT_SIZE = IN_SP | Float.floatToIntBits(14);

    private ComposeText() { }

    /** `given` is the result of the text's layout, and `bounds` are within its Compose view. */
    static JSONObject describe(Object given, RectF bounds, Matrix toScreen) throws JSONException {
        Object input = Reflect.call(given, "getLayoutInput");
        long unit = Reflect.call(Reflect.call(input, "getStyle"), "getFontSize");
        boolean hasSize = (unit & 0xffL << 32) == IN_SP;
        Object result = hasSize ? given : measure(input);
        float size = Reflect.call(Reflect.call(input, "getDensity"), "toPx--R2X_6o", hasSize ? unit : DEFAULT_SIZE);
        int lines = Reflect.call(result, "getLineCount");
        float baseline = Reflect.call(result, "getFirstBaseline");
        float bottom = Reflect.<Float>call(result, "getLastBaseline") + DESCENT * size;
        RectF letters = new RectF();
        for (int line = 0; line < lines; line++) {
            float left = Reflect.call(result, "getLineLeft", line);
            float width = Reflect.<Float>call(result, "getLineRight", line) - left;
            // The result may be laid out in all the room that was offered, and not in what the text took of it.
            float spare = Reflect.<Float>call(Reflect.call(result, "getMultiParagraph"), "getWidth") - width;
            left = spare > 0 ? left / spare * Math.max(0, bounds.width() - width) : 0;
            letters.union(left, baseline - ASCENT * size, left + width, bottom);
        }
        String whole = Reflect.call(input, "getText").toString();
        int end = Math.min(whole.length(), Reflect.<Integer>call(result, "getLineEnd", lines - 1, true));
        String cut = null;
        if (Reflect.<Boolean>call(result, "isLineEllipsized", lines - 1)) {
            cut = "ellipsis";
        } else if (!whole.substring(end).isBlank()) {
            cut = "lines";
        } else if (bottom - DESCENT * size > bounds.height() + SLACK) {
            cut = "height";
        } else if (letters.width() > bounds.width() + SLACK) {
            cut = "width";
        }
        letters.offset(bounds.left, bounds.top);
        if (!letters.intersect(bounds)) {
            letters.setEmpty();
        }
        float[] base = {0, bounds.top + baseline};
        toScreen.mapPoints(base);
        return new JSONObject().put("size", size).put("lines", lines).put("truncated", cut != null).put("cut", cut)
            .put("hidden_characters", whole.substring(end).strip().length()).put("baseline", Math.round(base[1]))
            .put("letters", Tree.onScreen(letters, toScreen));
    }

    /** For a style with no size, Compose hands out a layout that leaves its default size out. */
    private static Object measure(Object input) {
        Object[] given = Stream.of("Text", "Style", "Overflow", "SoftWrap", "MaxLines", "Placeholders", "Constraints",
            "LayoutDirection", "Density", "FontFamilyResolver")
            .map(name -> Reflect.call(input, "get" + name)).toArray();
        try {
            Object measurer = Stream.of(Reflect.type("androidx.compose.ui.text.TextMeasurer").getConstructors())
                .filter(it -> it.getParameterCount() == 4).findFirst().orElseThrow()
                .newInstance(given[9], given[8], given[7], 0);
            return Reflect.call(measurer, "measure", Stream.concat(Stream.of(given), Stream.of(true)).toArray());
        } catch (ReflectiveOperationException failure) {
            throw Refusal.of(failure, null);
        }
    }
}
