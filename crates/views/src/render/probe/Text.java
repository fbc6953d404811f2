package gatewalk.probe;

import android.graphics.Matrix;
import android.graphics.Rect;
import android.graphics.RectF;
import android.text.Layout;
import android.text.TextUtils;
import android.widget.EditText;
import android.widget.TextView;
import org.json.JSONException;
import org.json.JSONObject;

/** Where a TextView's letters lie, and whether some are missing. */
final class Text {
    /** The tolerance for rounding, and for the soft edge of a letter. */
    private static final int SLACK = 1;

    private Text() { }

    static JSONObject describe(TextView view, Matrix toScreen) throws JSONException {
        Layout layout = view.getLayout();
        if (layout == null || view.length() == 0) {
            return null;
        }
        int lines = Math.min(layout.getLineCount(), view.getMaxLines() > 0 ? view.getMaxLines() : Integer.MAX_VALUE);
        RectF letters = new RectF();
        int hidden = 0;
        for (int line = 0; line < lines; line++) {
            letters.union(letters(layout, line));
            hidden += layout.getEllipsisCount(line);
        }
        boolean isEllipsized = hidden > 0;
        hidden += TextUtils.getTrimmedLength(layout.getText().subSequence(layout.getLineEnd(lines - 1),
            layout.getText().length()));
        String cut = cut(view, letters, hidden, isEllipsized);
        // The baseline includes the offset that gravity adds.
        letters.offset(view.getCompoundPaddingLeft() - view.getScrollX(),
            view.getBaseline() - layout.getLineBaseline(0) - view.getScrollY());
        if (!letters.intersect(0, 0, view.getWidth(), view.getHeight())) {
            letters.setEmpty();
        }
        float[] baseline = {0, view.getBaseline()};
        toScreen.mapPoints(baseline);
        return new JSONObject().put("size", view.getTextSize()).put("lines", lines).put("truncated", cut != null)
            .put("cut", cut).put("hidden_characters", hidden).put("baseline", Math.round(baseline[1]))
            .put("letters", Tree.onScreen(letters, toScreen));
    }

    /** The box of one line's letters, which is less high than the line. */
    private static RectF letters(Layout layout, int line) {
        Rect ink = new Rect();
        int start = layout.getLineStart(line);
        layout.getPaint().getTextBounds(layout.getText(), start, Math.max(start, layout.getLineVisibleEnd(line)), ink);
        ink.offset(0, layout.getLineBaseline(line));
        return new RectF(layout.getLineLeft(line), ink.top, layout.getLineRight(line), ink.bottom);
    }

    private static String cut(TextView view, RectF letters, int hidden, boolean isEllipsized) {
        int width = view.getWidth() - view.getCompoundPaddingLeft() - view.getCompoundPaddingRight();
        int height = view.getHeight() - view.getCompoundPaddingTop() - view.getCompoundPaddingBottom();
        if (view instanceof EditText || view.getMovementMethod() != null && view.isVerticalScrollBarEnabled()) {
            // The text scrolls, so one line is all that must fit.
            return letters(view.getLayout(), 0).bottom > height + SLACK ? "height" : null;
        }
        boolean isMarquee = view.getEllipsize() == TextUtils.TruncateAt.MARQUEE;
        if (!letters.isEmpty() && letters.bottom > height + SLACK) {
            return "height";
        }
        if (hidden > 0 && !isMarquee) {
            return isEllipsized ? "ellipsis" : "lines";
        }
        return letters.width() > width + SLACK && !isMarquee ? "width" : null;
    }
}
