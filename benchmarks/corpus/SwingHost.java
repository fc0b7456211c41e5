import java.awt.Frame;
import java.awt.Graphics;
import java.awt.event.ActionListener;
import java.awt.event.KeyEvent;
import java.awt.image.BufferedImage;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.regex.Pattern;
import javax.swing.DebugGraphics;
import javax.swing.JFrame;
import javax.swing.SwingUtilities;

/**
 * Steps a Swing clone whose main class listens to its one timer, and notes the rectangles that it
 * fills, each described by its colour as in "#ff0000". It speaks as `piped.py` expects.
 *
 * <p>java -cp FOLDER SwingHost.java MAIN_CLASS SECONDS_A_TICK
 */
public class SwingHost {
    static final List<String> bird = new ArrayList<>(), obstacles = new ArrayList<>();

    /** Swing's own wrapper, which passes all else on. The strokes must not be transformed. */
    static class Watched extends DebugGraphics {
        final Graphics inner;

        Watched(Graphics inner) {
            super(inner);
            this.inner = inner;
        }

        @Override
        public Graphics create() {
            return new Watched(inner.create());
        }

        @Override
        public Graphics create(int x, int y, int width, int height) {
            return new Watched(inner.create(x, y, width, height));
        }

        @Override
        public void fillRect(int x, int y, int width, int height) {
            var edges = List.of(x, x + width, y, y + height).toString();
            if (isOf("CORPUS_BIRD")) bird.add(edges);
            if (isOf("CORPUS_OBSTACLE")) obstacles.add(edges);
            super.fillRect(x, y, width, height);
        }

        boolean isOf(String role) {
            var colour = "#%06x".formatted(getColor().getRGB() & 0xffffff);
            return Pattern.compile(System.getenv(role)).matcher(colour).find();
        }
    }

    static void present(JFrame window, Object game, String tookS) throws Exception {
        var pane = window.getContentPane();
        int width = pane.getWidth(), height = pane.getHeight();
        var image = new BufferedImage(width, height, BufferedImage.TYPE_INT_RGB);
        bird.clear();
        obstacles.clear();
        pane.print(new Watched(image.createGraphics()));
        var fields = new StringJoiner(", ", "{", "}");
        for (var field : game.getClass().getFields()) {
            if (field.getType().isPrimitive()) {
                fields.add("\"%s\": %s".formatted(field.getName(), field.get(game)));
            }
        }
        System.out.printf(
            "{\"took_s\": %s, \"size\": %s, \"fields\": %s, \"bird\": %s, \"obstacles\": %s}\n",
            tookS, List.of(width, height), fields, bird, obstacles);
        var rgba = ByteBuffer.allocate(4 * width * height);
        for (int argb : image.getRGB(0, 0, width, height, null, 0, width)) rgba.putInt(argb << 8);
        System.out.write(rgba.array());
        System.out.flush();
    }

    static void play(String mainClass, String tookS) throws Exception {
        Class.forName(mainClass).getMethod("main", String[].class).invoke(null, (Object) new String[0]);
        var window = (JFrame) Frame.getFrames()[0];
        var game = window.getKeyListeners()[0];
        var lines = new BufferedReader(new InputStreamReader(System.in));
        while (true) {
            ((ActionListener) game).actionPerformed(null);
            present(window, game, tookS);
            for (var input : lines.readLine().split(",")) {
                var space = new KeyEvent(window, 0, 0, 0, KeyEvent.VK_SPACE, ' ');
                if (input.startsWith("space 1")) game.keyPressed(space);
                if (input.startsWith("space 0")) game.keyReleased(space);
            }
        }
    }

    public static void main(String[] arguments) throws Exception {
        // With the event thread kept here, the game's own timer never fires.
        SwingUtilities.invokeAndWait(() -> {
            try {
                play(arguments[0], arguments[1]);
            } catch (Exception error) {
                error.printStackTrace();
                System.exit(1);
            }
        });
    }
}
