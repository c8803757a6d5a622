package org.zkfc.rig;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.InputStream;
import java.io.PrintStream;
import java.util.List;
import org.zkfc.admin.Commands;
import org.zkfc.admin.Terminal;
import org.zkfc.config.Setup;

/** Runs haadmin in this JVM, which spares a start for each of many commands. */
public final class Admin {
  private Admin() {}

  public static Rig.Result run(Setup setup, String... arguments) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    PrintStream out = new PrintStream(bytes, true, UTF_8);
    Terminal terminal = new Terminal(InputStream.nullInputStream(), out, out, false, false);
    int exit = Commands.standard().run(List.of(arguments), cluster -> setup, terminal);
    return new Rig.Result(exit, bytes.toString(UTF_8), "");
  }
}
