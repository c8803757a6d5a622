package org.zkfc.hadoop.cli;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.apache.logging.log4j.Level;
import org.apache.logging.log4j.LogManager;
import org.apache.logging.log4j.core.config.Configurator;
import org.zkfc.Sidecar;
import org.zkfc.StartException;
import org.zkfc.admin.Members;
import org.zkfc.admin.Terminal;
import org.zkfc.check.Preflight;
import org.zkfc.cli.FormatCommand;
import org.zkfc.config.ConfigException;
import org.zkfc.config.Setup;
import org.zkfc.controller.ZKFailoverController;
import org.zkfc.hadoop.config.HadoopFolder;
import org.zkfc.hadoop.config.Node;
import org.zkfc.hadoop.config.Options;
import org.zkfc.hadoop.fencing.BadFencingException;
import org.zkfc.hadoop.rpc.ControllerServer;
import org.zkfc.hadoop.rpc.Kerberos;
import org.zkfc.hadoop.rpc.StackDumps;

/** {@code zkfc} for a Hadoop configuration, with the exit codes of {@code hdfs zkfc}. */
final class HadoopZkfc {
  private static final int FAILED = 1;
  private static final int BAD_FENCING = 4;
  private static final int NOT_AUTOMATIC = 5;

  private static final String HELP =
      """
      Usage: zkfc [--config FOLDER] [OPTION...]
             zkfc [--config FOLDER] [OPTION...] -check
             zkfc [--config FOLDER] [OPTION...] -formatZK [-force] [-nonInteractive]

      Runs the failover controller of this host's NameNode or ResourceManager, in the foreground.
      On SIGTERM it hands over first. On SIGHUP it reloads the folder.

        --id ID          the node to run for. The default is the one with a local address
        -check           try the whole set-up, harmlessly, and say which faults it survives
        -formatZK        reset the cluster's state in ZooKeeper, on your word that no unreachable
                         node is active
        -force           with -formatZK: do not ask
        -nonInteractive  with -formatZK: exit with 2 instead of asking

      %s

      Exit codes: 0 done; 1 failed; 2 not formatted; 4 bad fencing; 5 automatic failover is off;
      6 -formatZK cannot reach ZooKeeper; 70 crashed."""
          .formatted(Options.HELP);

  private HadoopZkfc() {}

  static int run(Path folder, List<String> arguments, Terminal terminal) {
    try {
      Options options = Options.parse(arguments);
      if (options.rest().stream().anyMatch(word -> word.matches("--?h(elp)?"))) {
        HELP.lines().forEach(terminal::print);
        return 0;
      }
      return run(folder, options, terminal);
    } catch (BadFencingException e) {
      terminal.warn("zkfc: " + e.getMessage());
      return BAD_FENCING;
    } catch (ConfigException | StartException | IOException e) {
      terminal.warn("zkfc: " + e.getMessage());
      return FAILED;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return FAILED;
    }
  }

  private static int run(Path path, Options options, Terminal terminal)
      throws IOException, InterruptedException {
    List<String> flags = options.rest().stream().map(word -> word.replace("--", "-")).toList();
    boolean format = flags.contains("-formatZK");
    for (String flag : flags) {
      if (!flag.matches(format ? "-formatZK|-force|-nonInteractive" : "-check")) {
        throw new ConfigException(flag + " is no option here. See zkfc -help.");
      }
    }
    // It would log a stack trace for each error in a file, which is reported anyway.
    Configurator.setLevel("org.apache.hadoop.conf.Configuration", Level.OFF);
    HadoopFolder folder = HadoopFolder.forController(path, options);
    Node self = folder.cluster().local();
    Optional<String> uncontrollable = folder.cluster().whyUncontrollable();
    if (uncontrollable.isPresent()) {
      terminal.warn("zkfc: " + uncontrollable.get());
      return NOT_AUTOMATIC;
    }
    Kerberos.loginAs(self);
    Site site = Site.of(folder, self);
    if (format) {
      return FormatCommand.run(
          site.setupWithoutFencing(),
          flags.contains("-force"),
          flags.contains("-nonInteractive"),
          terminal);
    }
    if (flags.contains("-check")) {
      Setup setup = site.setup();
      return Preflight.run(setup, Members.named(setup, self.id()), terminal);
    }
    return control(site, self, () -> readAgain(path, options, self.id()));
  }

  private static Site readAgain(Path path, Options options, String id) {
    HadoopFolder folder = HadoopFolder.forController(path, options);
    Optional<String> uncontrollable = folder.cluster().whyUncontrollable();
    if (uncontrollable.isPresent()) {
      throw new ConfigException(uncontrollable.get());
    }
    // If this node is gone, the reload says so, in words of its own.
    List<Node> nodes = folder.cluster().nodes();
    return Site.of(
        folder,
        nodes.stream().filter(node -> node.id().equals(id)).findFirst().orElse(nodes.get(0)));
  }

  /** The process ends after this, and its servers with it. */
  private static int control(Site site, Node self, Supplier<Site> folder)
      throws IOException, InterruptedException {
    Setup setup = site.setup();
    AtomicReference<Site> read = new AtomicReference<>(site);
    AtomicReference<Site> inForce = new AtomicReference<>(site);
    Supplier<Setup> source =
        () -> {
          try {
            return read.updateAndGet(last -> folder.get()).setup();
          } catch (BadFencingException e) {
            throw new ConfigException(String.valueOf(e.getMessage()), e);
          }
        };
    Sidecar sidecar = Sidecar.bind(setup, Members.named(setup, self.id()), source);
    sidecar.onReload(() -> inForce.set(read.get()));
    ZKFailoverController controller = sidecar.controller();
    StackDumps.watch(self, () -> controller.controllerStatus().report().healthy());
    InetSocketAddress address = self.controller();
    if (address != null) {
      ControllerServer.start(
          self, address.getPort(), new ControllerCalls(inForce::get, self, controller));
    }
    for (Node node : site.cluster().nodes()) {
      site.fencers().warnings(node).forEach(LogManager.getLogger(HadoopZkfc.class)::warn);
    }
    return sidecar.run();
  }
}
