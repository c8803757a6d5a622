package org.zkfc.cli;

import com.google.gson.Gson;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.zkfc.Sidecar;
import org.zkfc.admin.Commands;
import org.zkfc.admin.Terminal;
import org.zkfc.config.ConfigException;
import org.zkfc.config.ConfigFile;
import org.zkfc.config.Setup;
import org.zkfc.core.turn.StatusReport;
import org.zkfc.elector.state.MemberRecord;
import org.zkfc.elector.state.Term;
import org.zkfc.plumbing.Daemons;

/** {@code bin/haadmin}. */
public final class HaAdmin {
  private HaAdmin() {}

  public static void main(String[] arguments) {
    Daemons.start("load-ahead", HaAdmin::loadAhead);
    System.exit(run(List.of(arguments), System.getenv(), Terminal.standard()));
  }

  /** Most of a command's time goes on loading classes. Another core can do those of JSON. */
  private static void loadAhead() {
    Gson json = new Gson();
    for (Class<?> type : List.of(Term.class, MemberRecord.class, StatusReport.class)) {
      Object unused = json.getAdapter(type);
    }
  }

  static int run(List<String> arguments, Map<String, String> environment, Terminal terminal) {
    try {
      Invocation invocation = Invocation.of(arguments, environment);
      if (invocation.asksForVersion()) {
        terminal.print("haadmin " + Sidecar.version());
        return 0;
      }
      if (invocation.isFolder()) {
        return invocation.folderCommands().haadmin(invocation.config(), invocation.arguments());
      }
      return Commands.standard()
          .run(invocation.arguments(), cluster -> load(invocation, cluster), terminal);
    } catch (ConfigException e) {
      terminal.warn("Illegal argument: " + e.getMessage());
      return Commands.FAILED;
    }
  }

  private static Setup load(Invocation invocation, @Nullable String cluster) {
    Setup setup = ConfigFile.load(invocation.file());
    if (cluster != null && !cluster.equals(setup.cluster())) {
      throw new IllegalArgumentException(
          "-ns names '%s', but %s describes %s. Name that cluster's file with --config."
              .formatted(cluster, invocation.config(), setup.cluster()));
    }
    return setup;
  }
}
