import java.awt.Component;
import java.awt.Container;
import java.awt.Frame;
import java.lang.reflect.Field;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/**
 * Runs a compiled Swing clone, and prints each change in its true state. `clone_referee.py` fills
 * in the two expressions, which reach the game through `get`.
 *
 * <p>java -cp FOLDER SwingReferee.java MAIN_CLASS
 */
public class SwingReferee {
    static final long LOOK_MS = 10, START_S = 5;
    static Class<?> mainClass;

    /** A field by a path such as "model.score", from a part of the window or the main class. */
    static Object get(String path) throws ReflectiveOperationException {
        var names = path.split("\\.");
        Object owner = holder(Frame.getFrames()[0], names[0]);
        for (var name : names) {
            var field = find(owner == null ? mainClass : owner.getClass(), name);
            field.setAccessible(true);
            owner = field.get(owner);
        }
        return owner;
    }

    static Component holder(Component part, String name) {
        if (find(part.getClass(), name) != null) return part;
        if (part instanceof Container container) {
            for (var child : container.getComponents()) {
                var found = holder(child, name);
                if (found != null) return found;
            }
        }
        return null;
    }

    static Field find(Class<?> type, String name) {
        for (var field : type.getDeclaredFields()) {
            if (field.getName().equals(name)) return field;
        }
        return null;
    }

    public static void main(String[] arguments) throws Exception {
        var out = System.out;
        System.setOut(System.err);
        mainClass = Class.forName(arguments[0]);
        var main = mainClass.getMethod("main", String[].class);
        var started = Executors.newSingleThreadExecutor().submit(
            () -> main.invoke(null, (Object) new String[0]));
        try {
            started.get(START_S, TimeUnit.SECONDS);
        } catch (TimeoutException stillRunning) {
            // Some run their loop in it.
        }
        for (var told = ""; ; Thread.sleep(LOOK_MS)) {
            var now = "[%s, %s]".formatted(ALIVE, SCORE);
            if (!now.equals(told)) out.println(told = now);
        }
    }
}
