package gatewalk.probe;

import java.lang.reflect.Proxy;
import java.util.Set;
import java.util.TreeSet;

/** Notes which of the app's composables run, through the markers that the Compose compiler puts in for tracing. */
final class Tracer {
    private Tracer() { }

    /** The set fills with the composables' names. It stays empty with a Compose that has no tracing. */
    static Set<String> start() {
        Set<String> names = new TreeSet<>();
        Class<?> type;
        try {
            type = Class.forName("androidx.compose.runtime.CompositionTracer");
        } catch (ClassNotFoundException absent) {
            return names;
        }
        Object tracer = Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, (self, method, given) -> {
            // The last argument is like `shop.app.Cart (Cart.kt:30)`.
            if ("traceEventStart".equals(method.getName()) && given[given.length - 1] instanceof String info
                && !info.startsWith("androidx.") && !info.contains("<")) {
                String function = info.split(" ")[0];
                names.add(function.substring(function.lastIndexOf('.') + 1));
            }
            return method.getReturnType() == boolean.class ? true : null;
        });
        try {
            Reflect.call(Reflect.type("androidx.compose.runtime.Composer").getField("Companion").get(null),
                "setTracer", tracer);
        } catch (ReflectiveOperationException failure) {
            throw Refusal.of(failure, null);
        }
        return names;
    }
}
