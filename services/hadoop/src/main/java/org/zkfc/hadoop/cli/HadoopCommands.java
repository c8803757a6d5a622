package org.zkfc.hadoop.cli;

import java.nio.file.Path;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.zkfc.admin.Command;
import org.zkfc.admin.Commands;
import org.zkfc.admin.Terminal;
import org.zkfc.cli.FolderCommands;
import org.zkfc.hadoop.config.HadoopFolder;
import org.zkfc.hadoop.config.Node;
import org.zkfc.hadoop.config.Options;
import org.zkfc.hadoop.rpc.Kerberos;

/** Both command lines, for a Hadoop configuration folder. */
public final class HadoopCommands implements FolderCommands {
  private @Nullable Site site;

  @Override
  public int zkfc(Path folder, List<String> arguments) {
    return HadoopZkfc.run(folder, arguments, Terminal.standard());
  }

  /** Stock's commands, and ours beside them. */
  @Override
  public int haadmin(Path folder, List<String> arguments) {
    Terminal terminal = Terminal.standard();
    Options options = Options.parse(arguments);
    List<String> words = options.rest();
    Supplier<Site> lazy = () -> site(folder, options);
    List<Command> stock = StockCommands.all(lazy);
    Commands.SetupSource source =
        cluster ->
            namesOneOf(stock, words)
                ? lazy.get().setupWithoutZooKeeper()
                : lazy.get().setupWithoutFencing();
    int exit = Commands.standard().with(stock.toArray(Command[]::new)).run(words, source, terminal);
    if (words.size() == 1 && words.get(0).matches("--?h(elp)?")) {
      terminal.print("");
      Options.HELP.lines().forEach(terminal::print);
    }
    return exit;
  }

  private static boolean namesOneOf(List<Command> commands, List<String> words) {
    return commands.stream()
        .map(command -> "--?" + command.usage().name())
        .anyMatch(name -> words.stream().anyMatch(word -> word.matches(name)));
  }

  private Site site(Path folder, Options options) {
    if (site == null) {
      HadoopFolder read = HadoopFolder.forAdmin(folder, options);
      Node first = read.cluster().nodes().get(0);
      Kerberos.useCallersIdentity(first);
      site = Site.of(read, first);
    }
    return site;
  }
}
