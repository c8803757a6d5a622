package org.zkfc.cli;

import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Path;
import java.security.Security;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.commons.cli.CommandLine;
import org.apache.commons.cli.DefaultParser;
import org.apache.commons.cli.MissingArgumentException;
import org.apache.commons.cli.Option;
import org.apache.commons.cli.Options;
import org.apache.commons.cli.ParseException;
import org.apache.commons.cli.UnrecognizedOptionException;
import org.jspecify.annotations.Nullable;
import org.zkfc.Hangup;
import org.zkfc.Sidecar;
import org.zkfc.StartException;
import org.zkfc.admin.Terminal;
import org.zkfc.check.Preflight;
import org.zkfc.config.ConfigException;
import org.zkfc.config.ConfigFile;
import org.zkfc.config.LocalMember;
import org.zkfc.config.Setup;
import org.zkfc.elector.state.ReloadOrder;
import org.zkfc.ensemble.BundledServer;
import org.zkfc.logging.Logging;
import org.zkfc.logging.Printable;
import org.zkfc.reload.UnitSocket;

/** The {@code zkfc} command. */
public final class Zkfc {
  // The last two are those of sysexits.h, which tell a supervisor that a restart will not help.
  private static final int CANNOT_START = 1;
  private static final int BAD_ARGUMENT = 64;
  private static final int BAD_CONFIGURATION = 78;

  private static final String HELP =
      """
      Usage: zkfc [--config PATH] [--id ID]
             zkfc [--config PATH] [--id ID] -check
             zkfc [--config PATH] -formatZK [-force] [-nonInteractive]
             zkfc [--config PATH] -zookeeper [HOST:PORT]

      Runs one member's failover controller, in the foreground. On SIGTERM it hands over first.
      On SIGHUP it reloads its configuration. Use haadmin to see and steer the cluster.

        --config PATH    a properties file, or a Hadoop configuration folder. The default is
                         $ZKFC_CONF, then $HADOOP_CONF_DIR, then /etc/zkfc/zkfc.properties
        --id ID          the member to run as. The default is $ZKFC_ID, then the one with a local
                         address, then the one with this host's name
        -check           try the whole set-up, harmlessly, and say which faults it survives
        -formatZK        reset the cluster's state in ZooKeeper, on your word that no unreachable
                         member is active. Needed only to start while a member is unreachable
        -force           with -formatZK: do not ask
        -nonInteractive  with -formatZK: exit with 2 instead of asking
        -zookeeper       run a server of zookeeper.connect in place of a controller: the one
                         that is named, or the one on this host
        --version        print the version
        -help            print this

      Environment: JAVA_HOME; ZKFC_OPTS (JVM options); ZKFC_PLUGINS (more jars, between colons);
        ZKFC_LOG_FORMAT (text, journal or json); ZKFC_LOG_DIR (log to rolling files there).
      Exit codes: 0 stopped as asked; 1 failed; 64 bad argument; 70 crashed; 78 bad configuration.
      """;

  private final PrintStream out;
  private final PrintStream err;

  Zkfc(PrintStream out, PrintStream err) {
    this.out = out;
    this.err = err;
  }

  public static void main(String[] args) throws InterruptedException {
    if (Arrays.stream(args).noneMatch(word -> word.matches("--?(check|formatZK|reload)"))) {
      Hangup.hold();
    }
    try {
      Logging.configure();
    } catch (IllegalArgumentException e) {
      System.exit(new Zkfc(System.out, System.err).fail(BAD_CONFIGURATION, e.getMessage()));
    }
    Logging.haltOnUncaughtThrowable();
    // Hosts change address and come back. The JVM would remember for 30 s, and a failure for 10 s.
    Security.setProperty("networkaddress.cache.ttl", "2");
    Security.setProperty("networkaddress.cache.negative.ttl", "1");
    Logging.flushAndHalt(new Zkfc(System.out, System.err).run(List.of(args), System.getenv()));
  }

  int run(List<String> args, Map<String, String> environment) throws InterruptedException {
    if (args.equals(List.of("-reload"))) {
      return reloadUnit(environment);
    }
    Invocation invocation;
    try {
      invocation = Invocation.of(args, environment);
    } catch (ConfigException e) {
      return fail(BAD_ARGUMENT, e.getMessage());
    }
    try {
      return run(invocation, environment.getOrDefault("ZKFC_ID", "").strip());
    } catch (ParseException e) {
      return fail(BAD_ARGUMENT, explain(e) + " See zkfc -help.");
    } catch (ConfigException e) {
      return fail(e.isTemporary() ? CANNOT_START : BAD_CONFIGURATION, e.getMessage());
    } catch (StartException e) {
      return fail(CANNOT_START, e.getMessage());
    }
  }

  private int run(Invocation invocation, String defaultId)
      throws ParseException, InterruptedException {
    List<String> arguments = new ArrayList<>(invocation.arguments());
    boolean server = arguments.stream().anyMatch(word -> word.matches("--?zookeeper(=.*)?"));
    boolean inherited =
        !defaultId.isEmpty()
            && !server
            && arguments.stream().noneMatch(word -> word.matches("--?id(=.*)?"));
    if (inherited) {
      arguments.add(0, "--id=" + defaultId);
    }
    if (invocation.asksForVersion()) {
      out.println("zkfc " + Sidecar.version());
      return 0;
    }
    if (invocation.isFolder()) {
      if (server) {
        throw new ConfigException(
            "-zookeeper needs a properties file, and %s (from %s) is a folder. Name one with --config."
                .formatted(invocation.config(), invocation.origin()));
      }
      return invocation.folderCommands().zkfc(invocation.config(), arguments);
    }
    CommandLine line = parse(arguments);
    if (line.hasOption("help")) {
      out.print(HELP);
      return 0;
    }
    if (server) {
      return BundledServer.run(invocation.file(), line.getOptionValue("zookeeper"));
    }
    if (line.hasOption("formatZK")) {
      return FormatCommand.run(
          ConfigFile.load(invocation.file()),
          line.hasOption("force"),
          line.hasOption("nonInteractive"),
          Terminal.standard());
    }
    Setup setup = ConfigFile.loadForSidecar(invocation.file());
    String id =
        inherited ? LocalMember.named(setup, defaultId, "ZKFC_ID").id() : line.getOptionValue("id");
    return line.hasOption("check")
        ? Preflight.run(setup, LocalMember.of(setup, id), Terminal.standard())
        : Sidecar.bind(
                setup,
                LocalMember.await(setup, id),
                () -> ConfigFile.loadForSidecar(invocation.file()))
            .run();
  }

  /** The {@code ExecReload} of the systemd units. */
  private int reloadUnit(Map<String, String> environment) throws InterruptedException {
    Path socket = UnitSocket.pathIn(environment);
    if (socket == null) {
      return fail(
          BAD_ARGUMENT,
          "-reload is for a systemd unit with a RuntimeDirectory. Use haadmin -reload, systemctl"
              + " reload zkfc, or SIGHUP.");
    }
    try {
      ReloadOrder.Answer answer = UnitSocket.ask(socket);
      return answer.succeeded() ? 0 : fail(BAD_CONFIGURATION, answer.text());
    } catch (IOException e) {
      return fail(CANNOT_START, e.getMessage());
    }
  }

  private static CommandLine parse(List<String> arguments) throws ParseException {
    Options options = new Options();
    options.addOption(Option.builder().longOpt("id").hasArg().get());
    options.addOption(Option.builder().longOpt("zookeeper").hasArg().optionalArg(true).get());
    options.addOption(Option.builder("h").longOpt("help").get());
    for (String flag : List.of("check", "formatZK", "force", "nonInteractive")) {
      options.addOption(Option.builder().longOpt(flag).get());
    }
    // An abbreviation must never be taken for -formatZK.
    DefaultParser parser = DefaultParser.builder().setAllowPartialMatching(false).get();
    CommandLine line = parser.parse(options, arguments.toArray(String[]::new));
    if (!line.getArgList().isEmpty()) {
      throw new ParseException(
          "'%s' is not an option. A configuration goes after --config, and a member after --id."
              .formatted(line.getArgList().get(0)));
    }
    if (line.hasOption("id") && line.getOptionValues("id").length > 1) {
      throw new ParseException("--id is given more than once. Keep one.");
    }
    if (line.hasOption("zookeeper") && line.getOptions().length > 1 && !line.hasOption("help")) {
      throw new ParseException("-zookeeper runs one server, and goes only with --config.");
    }
    if (line.hasOption("check") && line.hasOption("formatZK")) {
      throw new ParseException("-check changes nothing, so it does not go with -formatZK.");
    }
    for (String flag : List.of("force", "nonInteractive")) {
      if (line.hasOption(flag) && !line.hasOption("formatZK")) {
        throw new ParseException("-" + flag + " goes only with -formatZK.");
      }
    }
    return line;
  }

  private static String explain(ParseException failure) {
    if (failure instanceof UnrecognizedOptionException unknown) {
      return "there is no option " + unknown.getOption() + ".";
    }
    if (failure instanceof MissingArgumentException) {
      return "--id needs a member's id.";
    }
    return String.valueOf(failure.getMessage());
  }

  private int fail(int exitCode, @Nullable String message) {
    err.println("zkfc: " + Printable.line(String.valueOf(message)));
    return exitCode;
  }
}
