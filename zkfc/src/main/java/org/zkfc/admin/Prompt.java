package org.zkfc.admin;

import java.io.IOException;
import java.io.InputStream;
import java.io.PrintStream;
import java.util.Locale;
import org.zkfc.logging.Printable;

/** Asks before a dangerous step. Anything but a clear yes is a no. */
public final class Prompt {
  private static final int ATTEMPTS = 3;
  private static final int MAX_ANSWER = 80;

  private final InputStream in;
  private final PrintStream out;

  public Prompt(InputStream in, PrintStream out) {
    this.in = in;
    this.out = out;
  }

  /** Asks on standard error, which leaves standard output to the command's result. */
  public static Prompt console() {
    return new Prompt(System.in, System.err);
  }

  /** Prints the question followed by {@code (Y or N)}. The end of input answers no. */
  public boolean confirm(String question) {
    try {
      for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        out.print(Printable.line(question) + " (Y or N) ");
        out.flush();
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
      out.println();
    } catch (IOException e) {
      out.println("cannot read the answer: " + e.getMessage());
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
}
