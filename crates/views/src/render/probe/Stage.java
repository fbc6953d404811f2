package gatewalk.probe;

import android.content.Context;
import android.content.res.TypedArray;
import android.graphics.Bitmap;
import android.graphics.Color;
import android.graphics.HardwareRenderer;
import android.graphics.PixelFormat;
import android.graphics.RecordingCanvas;
import android.graphics.RenderNode;
import android.media.Image;
import android.media.ImageReader;
import android.view.WindowInsets;
import android.widget.FrameLayout;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;

/** The screen: a frame of a fixed size with the theme's background, and no system bars. */
final class Stage extends FrameLayout {
    /** Where the framework puts the light that casts shadows, and how dark these are. */
    private static final float LIGHT_HEIGHT_DP = 500;
    private static final float LIGHT_RADIUS_DP = 800;
    private static final float AMBIENT_SHADOW = 0.039f;
    private static final float SPOT_SHADOW = 0.19f;

    private final int width;
    private final int height;

    Stage(Context context, int width, int height) {
        super(context);
        this.width = width;
        this.height = height;
        try (TypedArray style = context.obtainStyledAttributes(new int[] {android.R.attr.windowBackground})) {
            setBackground(style.getDrawable(0));
        }
        setPadding(0, 0, 0, 0);
        // Else the first field would take the focus, and show a cursor.
        setFocusableInTouchMode(true);
        setDefaultFocusHighlightEnabled(false);
        requestFocus();
    }

    @Override
    public WindowInsets dispatchApplyWindowInsets(WindowInsets insets) {
        return insets;
    }

    @Override
    protected void onMeasure(int offeredWidth, int offeredHeight) {
        super.onMeasure(MeasureSpec.makeMeasureSpec(width, MeasureSpec.EXACTLY),
            MeasureSpec.makeMeasureSpec(height, MeasureSpec.EXACTLY));
    }

    /** Draws as a device does, since a plain canvas knows no shadows and no rounded outlines. */
    void save(Path file) throws IOException {
        RenderNode node = new RenderNode("stage");
        node.setPosition(0, 0, width, height);
        RecordingCanvas canvas = node.beginRecording();
        canvas.drawColor(Color.WHITE);
        draw(canvas);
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
