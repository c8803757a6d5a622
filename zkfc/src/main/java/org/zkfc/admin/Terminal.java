package org.zkfc.admin;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.gson.GsonBuilder;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.Locale;
import org.apache.commons.cli.CommandLine;
import org.zkfc.logging.Printable;

/** A command's input and output. Whatever passes through is escaped, and so stays text. */
public final class Terminal {
  /** How a line stands out, where there is colour. */
  public enum Tone {
    PLAIN(0),
    GOOD(32),
    DOUBTFUL(33),
    BAD(31);

    private final int code;

    Tone(int code) {
      this.code = code;
    }
  }

  private static final int ATTEMPTS = 3;
  private static final int MAX_ANSWER = 80;

  private final InputStream in;
  private final PrintStream out;
  private final PrintStream err;
  private final boolean colour;
  private final boolean showsProgress;

  public Terminal(
      InputStream in, PrintStream out, PrintStream err, boolean colour, boolean showsProgress) {
    this.in = in;
    this.out = out;
    this.err = err;
    this.colour = colour;
    this.showsProgress = showsProgress;
  }

  /** This process's standard streams. */
  public static Terminal standard() {
    boolean colour =
        isTerminal(1)
            && System.getenv().getOrDefault("NO_COLOR", "").isEmpty()
            && !"dumb".equals(System.getenv("TERM"));
    return new Terminal(
        System.in,
        new PrintStream(System.out, true, UTF_8),
        new PrintStream(System.err, true, UTF_8),
        colour,
        isTerminal(2));
  }

  /** One line on standard output. */
  public void print(String line) {
    print(line, Tone.PLAIN);
  }

  /** One line on standard error. */
  public void warn(String line) {
    err.println(Printable.line(line));
  }

  /** Asks on standard error. Anything but a clear yes is a no, and so is the end of input. */
  public boolean ask(String question) {
    try {
      for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        err.print(Printable.line(question) + " (Y or N) ");
        err.flush();
        StringBuilder typed = new StringBuilder();
        boolean wholeLine = readLine(typed);
        String answer = typed.toString().strip().toLowerCase(Locale.ROOT);
        if (answer.equals("y") || answer.equals("yes")) {
          return true;
        }
        if (answer.equals("n") || answer.equals("no")) {
          return false;
        }
        if (!wholeLine) {
          break;
        }
      }
      err.println();
    } catch (IOException e) {
      err.println("cannot read the answer: " + e.getMessage());
    }
    return false;
  }

  private boolean readLine(StringBuilder line) throws IOException {
    while (line.length() < MAX_ANSWER) {
      int next = in.read();
      if (next == '\n' || next < 0) {
        return next == '\n';
      }
      line.append((char) next);
    }
    line.setLength(0);
    return false;
  }

  /** Returns only on a yes, or if the line has {@link Usage#FORCE}. */
  public void confirm(CommandLine line, String question) throws CommandException {
    if (!line.hasOption(Usage.FORCE) && !ask(question)) {
      throw new CommandException("Aborted: nothing was changed. -force answers yes.");
    }
  }

  public void print(String line, Tone tone) {
    String text = Printable.line(line);
    out.println(colour && tone != Tone.PLAIN ? "\033[" + tone.code + "m" + text + "\033[0m" : text);
  }

  /** What {@link Printable} escapes can only be inside a string, where JSON reads it back. */
  void printJson(Object value) {
    new GsonBuilder()
        .setPrettyPrinting()
        .serializeNulls()
        .disableHtmlEscaping()
        .create()
        .toJson(value)
        .lines()
        .forEach(this::print);
  }

  /** A line for a person who is watching, which scripts do not get. */
  void progress(String line) {
    if (showsProgress) {
      warn(line);
    }
  }

  /** Whether the reader of standard output has gone. */
  boolean closed() {
    return out.checkError();
  }

  /** {@link System#console} cannot tell the two output streams apart. */
  private static boolean isTerminal(int descriptor) {
    try {
      String device = Path.of("/dev/fd/" + descriptor).toRealPath().toString();
      return device.startsWith("/dev/pts/") || device.startsWith("/dev/tty");
    } catch (IOException e) {
      return false; // a pipe has no path
    }
  }
}
