package gatewalk.probe;

import android.app.Activity;
import android.graphics.Canvas;
import android.graphics.Color;
import android.graphics.Rect;
import android.view.Gravity;
import android.view.View;
import android.view.WindowManager;
import android.view.inspector.WindowInspector;
import java.util.List;

/** The dialogs and popups that lie over an activity, each in a window of its own. */
final class Windows {
    private Windows() { }

    /** Their root views, the lowest first. */
    static List<View> over(Activity activity) {
        return WindowInspector.getGlobalWindowViews().stream()
            .filter(root -> root != activity.getWindow().getDecorView() && root.isShown() && root.getWidth() > 0)
            .toList();
    }

    /** Where a window lies on the stage. Robolectric leaves that to nobody. */
    static Rect place(View root, View stage) {
        WindowManager.LayoutParams wish = (WindowManager.LayoutParams) root.getLayoutParams();
        Rect place = new Rect();
        Gravity.apply(wish.gravity, root.getWidth(), root.getHeight(),
            new Rect(0, 0, stage.getWidth(), stage.getHeight()), wish.x, wish.y, place, root.getLayoutDirection());
        return place;
    }

    static void draw(View root, View stage, Canvas canvas) {
        WindowManager.LayoutParams wish = (WindowManager.LayoutParams) root.getLayoutParams();
        if ((wish.flags & WindowManager.LayoutParams.FLAG_DIM_BEHIND) != 0) {
            canvas.drawColor(Color.argb(wish.dimAmount, 0f, 0f, 0f));
        }
        Rect place = place(root, stage);
        canvas.save();
        canvas.translate(place.left, place.top);
        root.draw(canvas);
        canvas.restore();
    }
}
