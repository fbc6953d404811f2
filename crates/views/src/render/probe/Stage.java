package gatewalk.probe;

import android.app.Activity;
import android.content.res.TypedArray;
import android.graphics.Bitmap;
import android.graphics.Color;
import android.graphics.HardwareRenderer;
import android.graphics.PixelFormat;
import android.graphics.RecordingCanvas;
import android.graphics.RenderNode;
import android.graphics.drawable.ColorDrawable;
import android.media.Image;
import android.media.ImageReader;
import android.view.View;
import android.view.WindowInsets;
import android.widget.FrameLayout;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.json.JSONException;
import org.json.JSONObject;

/** The screen: a frame with no system bars, of a fixed size or as large as what it holds. */
final class Stage extends FrameLayout {
    /** Where the framework puts the light that casts shadows, and how dark these are. */
    private static final float LIGHT_HEIGHT_DP = 500;
    private static final float LIGHT_RADIUS_DP = 800;
    private static final float AMBIENT_SHADOW = 0.039f;
    private static final float SPOT_SHADOW = 0.19f;

    private final Activity activity;
    private int across;
    private int down;

    Stage(Activity activity, JSONObject shot) throws JSONException {
        super(activity);
        this.activity = activity;
        across = spec(shot.getInt("width"), shot.optBoolean("wraps_width"));
        down = spec(shot.getInt("height"), shot.optBoolean("wraps_height"));
        try (TypedArray style = activity.obtainStyledAttributes(new int[] {android.R.attr.windowBackground})) {
            setBackground(shot.has("background") ? new ColorDrawable(shot.getInt("background")) : style.getDrawable(0));
        }
        setMinimumWidth(1);
        setMinimumHeight(1);
        setPadding(0, 0, 0, 0);
        // Else the first field would take the focus, and show a cursor.
        setFocusableInTouchMode(true);
        setDefaultFocusHighlightEnabled(false);
        requestFocus();
    }

    private static int spec(int size, boolean wraps) {
        return MeasureSpec.makeMeasureSpec(size, wraps ? MeasureSpec.AT_MOST : MeasureSpec.EXACTLY);
    }

    void takeWholeScreen() {
        across = spec(MeasureSpec.getSize(across), false);
        down = spec(MeasureSpec.getSize(down), false);
        requestLayout();
    }

    List<View> windows() {
        return Windows.over(activity);
    }

    @Override
    public WindowInsets dispatchApplyWindowInsets(WindowInsets insets) {
        return insets;
    }

    @Override
    protected void onMeasure(int offeredWidth, int offeredHeight) {
        super.onMeasure(across, down);
    }

    /** Draws as a device does, since a plain canvas knows no shadows and no rounded outlines. */
    void save(Path file) throws IOException {
        int width = getWidth();
        int height = getHeight();
        RenderNode node = new RenderNode("stage");
        node.setPosition(0, 0, width, height);
        RecordingCanvas canvas = node.beginRecording();
        canvas.drawColor(Color.WHITE);
        draw(canvas);
        windows().forEach(window -> Windows.draw(window, this, canvas));
        node.endRecording();
        Bitmap bitmap = Bitmap.createBitmap(width, height, Bitmap.Config.ARGB_8888);
        HardwareRenderer renderer = new HardwareRenderer();
        try (ImageReader reader = ImageReader.newInstance(width, height, PixelFormat.RGBA_8888, 1);
            Image image = reader.acquireNextImage();
            OutputStream output = Files.newOutputStream(file)) {
            float density = getResources().getDisplayMetrics().density;
            renderer.setSurface(reader.getSurface());
            renderer.setLightSourceGeometry(width / 2f, 0, LIGHT_HEIGHT_DP * density, LIGHT_RADIUS_DP * density);
            renderer.setLightSourceAlpha(AMBIENT_SHADOW, SPOT_SHADOW);
            renderer.setContentRoot(node);
            renderer.createRenderRequest().syncAndDraw();
            bitmap.copyPixelsFromBuffer(image.getPlanes()[0].getBuffer());
            bitmap.compress(Bitmap.CompressFormat.PNG, 100, output);
        } finally {
            renderer.destroy();
            bitmap.recycle();
        }
    }
}
