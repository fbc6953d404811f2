package gatewalk.probe;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.function.Consumer;

/** Calls into Compose by name. The probe so fits any version of it, and reaches the names that Kotlin mangles. */
final class Reflect {
    private Reflect() { }

    static Class<?> type(String name) {
        try {
            return Class.forName(name);
        } catch (ClassNotFoundException absent) {
            throw Refusal.of(absent, null);
        }
    }

    /** Whether Kotlin compiles a function called `name` to this method. */
    static boolean isNamed(Method method, String name) {
        String own = method.getName();
        return !method.isSynthetic() && (own.equals(name) || own.startsWith(name + "-") || own.startsWith(name + "$"));
    }

    /** Calls a method of `target`, or a static one if that is a class. */
    @SuppressWarnings("unchecked")
    static <T> T call(Object target, String name, Object... arguments) {
        Class<?> owner = target instanceof Class<?> type ? type : target.getClass();
        for (Method method : owner.getMethods()) {
            if (isNamed(method, name) && accepts(method.getParameterTypes(), arguments)) {
                return (T) invoke(method, target, arguments);
            }
        }
        throw new IllegalStateException("this version of Compose has no " + owner.getName() + "." + name);
    }

    private static boolean accepts(Class<?>[] types, Object[] arguments) {
        boolean fits = types.length == arguments.length;
        for (int i = 0; fits && i < types.length; i++) {
            fits = types[i].isPrimitive() || types[i].isInstance(arguments[i]);
        }
        return fits;
    }

    static Object invoke(Method method, Object target, Object... arguments) {
        try {
            method.setAccessible(true);
            return method.invoke(target, arguments);
        } catch (InvocationTargetException | IllegalAccessException failure) {
            throw new IllegalStateException(failure);
        }
    }

    /** The one instance of a Kotlin object, or else a new instance. */
    static Object instance(Class<?> type) {
        try {
            for (var field : type.getDeclaredFields()) {
                if ("INSTANCE".equals(field.getName())) {
                    field.setAccessible(true);
                    return field.get(null);
                }
            }
            var constructor = type.getDeclaredConstructor();
            constructor.setAccessible(true);
            return constructor.newInstance();
        } catch (ReflectiveOperationException failure) {
            throw new IllegalStateException(failure);
        }
    }

    /** A composable lambda, whose `body` gets the composer. */
    static Object composable(Consumer<Object> body) {
        Class<?> function = type("kotlin.jvm.functions.Function2");
        Object unit = instance(type("kotlin.Unit"));
        Class<?>[] types = {function};
        Object lambda = Proxy.newProxyInstance(function.getClassLoader(), types, (self, method, given) -> {
            if (method.getDeclaringClass() == Object.class) {
                return "equals".equals(method.getName()) ? self == given[0] : method.invoke(body);
            }
            body.accept(given[0]);
            return unit;
        });
        return call(type("androidx.compose.runtime.internal.ComposableLambdaKt"), "composableLambdaInstance",
            System.identityHashCode(body), false, lambda);
    }
}
