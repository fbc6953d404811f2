package gatewalk.probe;

import java.util.Collection;
import java.util.List;
import org.json.JSONArray;
import org.json.JSONException;
import org.json.JSONObject;

/** Why there is no picture. Gatewalk chooses its advice by the kind. */
final class Refusal extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final String kind;
    /** A line of a layout, or a path in the fixture. */
    private final String place;
    private final transient Collection<String> choices;
    /** The stack of a crash. */
    private StackTraceElement[] frames = {};

    Refusal(String kind, String place, String message, Collection<String> choices) {
        super(message);
        this.kind = kind;
        this.place = place;
        this.choices = choices;
    }

    Refusal(String kind, String place, String message) {
        this(kind, place, message, List.of());
    }

    /** The refusal inside `failure`, or else one made of its first cause. */
    static Refusal of(Throwable failure, String place) {
        Throwable cause = failure;
        while (!(cause instanceof Refusal) && cause.getCause() != null) {
            cause = cause.getCause();
        }
        if (cause instanceof Refusal refusal) {
            return refusal;
        }
        String message = String.valueOf(cause.getMessage()).replaceAll("Binary XML file line #\\d+( in \\S+)?: ", "");
        Refusal refusal;
        if (cause instanceof ClassNotFoundException) {
            refusal = new Refusal("class", place, "there is no class " + message.replace("couldn't load ", ""));
        } else if (message.contains("Failed to resolve attribute") || message.contains("app theme")) {
            refusal = new Refusal("theme", place, "the theme lacks what this view needs: " + message);
        } else {
            refusal = new Refusal("crash", place, cause.getClass().getSimpleName() + ": " + message);
            refusal.frames = cause.getStackTrace();
        }
        refusal.addSuppressed(failure);
        return refusal;
    }

    boolean isMisfit() {
        return "field".equals(kind);
    }

    JSONObject toJson() throws JSONException {
        JSONArray stack = new JSONArray();
        for (StackTraceElement frame : frames) {
            stack.put(new JSONObject().put("class", frame.getClassName()).put("method", frame.getMethodName())
                .put("file", frame.getFileName()).put("line", frame.getLineNumber()));
        }
        return new JSONObject().put("kind", kind).put("place", place).put("message", getMessage())
            .put("choices", new JSONArray(choices)).put("frames", stack);
    }
}
