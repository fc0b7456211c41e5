import java.awt.Frame;
import java.lang.reflect.Field;

/**
 * Runs a compiled Swing clone, and prints each change in its true state. `clone_referee.py` fills
 * in the two expressions, which reach the game through `get`.
 *
 * <p>java -cp FOLDER SwingReferee.java MAIN_CLASS
 */
public class SwingReferee {
    static final long LOOK_MS = 10;
    static Class<?> mainClass;

    /** A field by a path such as "panel.model.score", from the window or else the main class. */
    static Object get(String path) throws ReflectiveOperationException {
        Object owner = Frame.getFrames()[0];
        for (var name : path.split("\\.")) {
            var field = find(owner.getClass(), name);
            if (field == null) field = mainClass.getDeclaredField(name);
            field.setAccessible(true);
            owner = field.get(owner);
        }
        return owner;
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
        mainClass.getMethod("main", String[].class).invoke(null, (Object) new String[0]);
        for (var told = ""; ; Thread.sleep(LOOK_MS)) {
            var now = "[%s, %s]".formatted(ALIVE, SCORE);
            if (!now.equals(told)) out.println(told = now);
        }
    }
}
