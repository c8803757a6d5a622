package org.zkfc.hadoop.fencing;

import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.zkfc.config.CommonKeys;
import org.zkfc.fencing.AgentOptions;
import org.zkfc.fencing.FenceKind;
import org.zkfc.fencing.FenceSettings;
import org.zkfc.fencing.NodeFencer;
import org.zkfc.hadoop.config.HadoopFolder;
import org.zkfc.hadoop.config.Nameservice;
import org.zkfc.hadoop.config.Node;
import org.zkfc.hadoop.config.OwnKeys;

/**
 * Says how each node is fenced: by {@code zkfc.fencing.N} if there are any, else for a NameNode by
 * {@code dfs.ha.fencing.methods}.
 */
public record Fencers(HadoopFolder folder, OwnKeys own, Duration sshConnect) {
  private static final String METHODS = "dfs.ha.fencing.methods";

  /** Hadoop accepts both spellings. */
  private static final Map<String, String> ALIASES =
      Map.of(
          "org.apache.hadoop.ha.ShellCommandFencer", "shell",
          "org.apache.hadoop.ha.SshFenceByTcpPort", "sshfence",
          "powershell", "org.apache.hadoop.ha.PowerShellFencer");

  /**
   * The methods that stop {@code old}.
   *
   * @param successor known only in a manual failover
   * @throws BadFencingException if a NameNode has no methods key, or a method is wrong
   */
  public NodeFencer of(Node old, @Nullable Node successor) {
    boolean stock = usesStockKey();
    List<String> lines = stock ? stockLines(old) : ownLines();
    List<FenceKind> kinds = new ArrayList<>(List.of(new StockShell(old, successor, stock)));
    for (String line : lines) {
      if (nameOf(line).contains(".")) {
        kinds.add(new StockClass(nameOf(line), old));
      }
    }
    AgentOptions options = own.agentOptions();
    try {
      if (lines.stream().anyMatch(line -> CommonKeys.AGENT_METHOD.matcher(line).lookingAt())) {
        options.requireDistinct(folder.cluster().nodes().stream().map(Node::id).toList());
      }
      return NodeFencer.parse(
          lines, new FenceSettings(sshKeys(old), sshConnect, folder.env(), options), kinds);
    } catch (IllegalArgumentException e) {
      throw new BadFencingException(
          "%s, for %s: %s".formatted(stock ? METHODS : "zkfc.fencing", old.id(), e.getMessage()),
          e);
    }
  }

  /** What would otherwise first show in an outage, though it is no reason not to start. */
  public List<String> warnings(Node old) {
    List<String> warnings = new ArrayList<>();
    for (String line : usesStockKey() ? stockLines(old) : List.<String>of()) {
      if (nameOf(line).equals("shell")
          && StockShell.parts(line.substring(0, line.length() - 1)).size() > 1) {
        warnings.add(
            "a shell method for %s in %s has a comma, so it always fails under a controller, as in stock Hadoop; put the command in a script"
                .formatted(old.id(), METHODS));
      }
    }
    return warnings;
  }

  /**
   * YARN's store stops a former active only at its next write, and scheduling needs none. So by
   * default a sidecar that is cut off demotes its ResourceManager, as the embedded elector does.
   */
  private List<String> ownLines() {
    List<String> lines = own.fenceMethods();
    return lines.isEmpty() && folder.cluster().storageFences() ? List.of("selffence") : lines;
  }

  private boolean usesStockKey() {
    return folder.cluster() instanceof Nameservice && own.fenceMethods().isEmpty();
  }

  private static List<String> stockLines(Node old) {
    String value = old.conf().get(METHODS);
    if (value == null) {
      throw new BadFencingException(
          "%s is not set for %s. Set it to sshfence or shell(COMMAND)."
              .formatted(METHODS, old.id()),
          null);
    }
    return value
        .lines()
        .map(line -> line.replaceFirst("#.*", "").strip())
        .filter(line -> !line.isEmpty())
        .map(Fencers::withoutAlias)
        .toList();
  }

  private static String withoutAlias(String line) {
    String name = nameOf(line);
    return ALIASES.getOrDefault(name, name) + line.substring(name.length());
  }

  private static String nameOf(String line) {
    return line.split("[(\\s]", 2)[0];
  }

  private List<Path> sshKeys(Node old) {
    String key = own.nameOf("fencing.ssh.key").orElse("dfs.ha.fencing.ssh.private-key-files");
    return old.conf().getTrimmedStringCollection(key).stream()
        .map(
            name ->
                name.startsWith("~/")
                    ? Path.of(System.getProperty("user.home"), name.substring(2))
                    : Path.of(name))
        .toList();
  }
}
