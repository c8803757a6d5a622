package org.zkfc.admin;

import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.commons.cli.CommandLine;
import org.apache.commons.cli.DefaultParser;
import org.apache.commons.cli.Option;
import org.apache.commons.cli.Options;
import org.apache.commons.cli.ParseException;
import org.jspecify.annotations.Nullable;
import org.zkfc.config.ConfigException;
import org.zkfc.config.Setup;

/** A set of commands: picks one from a command line, runs it, and words what went wrong. */
public final class Commands {
  public static final int FAILED = 255;

  private static final String PROGRAM = "Usage: haadmin [--config PATH] [-ns CLUSTER] ";
  private static final List<String> HELP = List.of("help", "h");
  private static final Option CLUSTER = Option.builder().longOpt("ns").hasArg().get();

  /** Reads the configuration, once a command is known to need it. */
  public interface SetupSource {
    /** {@code cluster} is the value of {@code -ns}. */
    Setup load(@Nullable String cluster) throws IOException;
  }

  private final Map<String, Command> commands = new LinkedHashMap<>();

  private Commands(List<Command> list) {
    list.forEach(command -> commands.put(command.usage().name(), command));
  }

  public static Commands standard() {
    return new Commands(
        List.of(
            new StatusCommand(),
            new GetActiveCommand(),
            new WatchCommand(),
            new HistoryCommand(),
            new FailoverCommand(),
            new DrainCommand(),
            new UndrainCommand(),
            new ReloadCommand(),
            new PauseCommand(true),
            new PauseCommand(false),
            new ConfirmFencedCommand(),
            ServiceQuery.STATE,
            ServiceQuery.ALL_STATES,
            ServiceQuery.HEALTH,
            Transition.TO_ACTIVE,
            Transition.TO_STANDBY,
            Transition.TO_OBSERVER));
  }

  /** These commands and some more, each of which replaces any of the same name. */
  public Commands with(Command... more) {
    List<Command> all = new ArrayList<>(commands.values());
    all.addAll(List.of(more));
    return new Commands(all);
  }

  /** Returns the exit code. {@code arguments} are without {@code --config}. */
  public int run(List<String> arguments, SetupSource source, Terminal terminal) {
    try {
      return dispatch(arguments, source, terminal);
    } catch (CommandException e) {
      terminal.warn(Inquiry.describe(e));
    } catch (ConfigException e) {
      ("Bad configuration: " + e.getMessage()).lines().forEach(terminal::warn);
    } catch (IllegalArgumentException e) {
      terminal.warn("Illegal argument: " + Inquiry.describe(e));
    } catch (IOException e) {
      terminal.warn("Operation failed: " + Inquiry.describe(e));
    }
    return FAILED;
  }

  private int dispatch(List<String> arguments, SetupSource source, Terminal terminal)
      throws IOException, CommandException {
    List<String> rest = new ArrayList<>(arguments);
    int position = commandPosition(rest);
    if (position >= rest.size()) {
      return misuse("No command is given.", terminal);
    }
    String word = rest.remove(position);
    if (isHelp(word)) {
      return help(rest.subList(position, rest.size()), terminal);
    }
    Command command = word.startsWith("-") ? commands.get(bare(word)) : null;
    if (command == null) {
      return unknown(word, terminal);
    }
    Usage usage = command.usage();
    if (rest.stream().anyMatch(Commands::isHelp)) {
      return help(List.of(word), terminal);
    }
    CommandLine line;
    try {
      line = parse(usage, rest);
    } catch (ParseException e) {
      terminal.warn(usage.name() + ": " + e.getMessage());
      terminal.warn(PROGRAM + usage.synopsis());
      return FAILED;
    }
    command.run(source.load(line.getOptionValue(CLUSTER)), line, terminal);
    return 0;
  }

  /** The first word that is not one of the flags that may come before a command. */
  private static int commandPosition(List<String> words) {
    int position = 0;
    while (position < words.size() && words.get(position).matches("--?(ns(=.*)?|force)")) {
      position += bare(words.get(position)).equals("ns") ? 2 : 1;
    }
    return position;
  }

  private static CommandLine parse(Usage usage, List<String> words) throws ParseException {
    Options options = new Options().addOption(CLUSTER);
    usage.flags().forEach(options::addOption);
    CommandLine line =
        DefaultParser.builder()
            .setAllowPartialMatching(false)
            .get()
            .parse(options, words.toArray(String[]::new));
    if (!usage.accepts(line.getArgList().size())) {
      throw new ParseException("incorrect number of arguments");
    }
    if (line.hasOption(CLUSTER) && line.getOptionValues(CLUSTER).length > 1) {
      throw new ParseException("-ns is given more than once");
    }
    return line;
  }

  private int help(List<String> topics, Terminal terminal) {
    if (topics.isEmpty() || HELP.contains(bare(topics.get(0)))) {
      overview(terminal::print);
      return 0;
    }
    Command command = commands.get(bare(topics.get(0)));
    if (command == null) {
      return unknown(topics.get(0), terminal);
    }
    terminal.print(PROGRAM + command.usage().synopsis());
    terminal.print("");
    command.usage().help().forEach(terminal::print);
    return 0;
  }

  private int unknown(String word, Terminal terminal) {
    for (String name : commands.keySet()) {
      if (name.equalsIgnoreCase(bare(word))) {
        return misuse(word + ": Unknown command. Did you mean -" + name + "?", terminal);
      }
    }
    return misuse(word + ": Unknown command", terminal);
  }

  private int misuse(String problem, Terminal terminal) {
    terminal.warn(problem);
    overview(terminal::warn);
    return FAILED;
  }

  private void overview(Consumer<String> printer) {
    Table table = new Table();
    for (Command command : commands.values()) {
      table.row("", command.usage().form(), command.usage().summary());
    }
    table.row("", "-help [COMMAND]", "Explain a command and its flags");
    printer.accept(PROGRAM + "COMMAND");
    printer.accept("");
    table.lines().forEach(printer);
    printer.accept("");
    printer.accept("PATH is a properties file, or a folder of Hadoop's configuration. It defaults");
    printer.accept("to $ZKFC_CONF, then $HADOOP_CONF_DIR, then /etc/zkfc/zkfc.properties.");
    printer.accept("The exit code is 0 on success and 255 on any failure.");
  }

  private static boolean isHelp(String word) {
    return word.startsWith("-") && HELP.contains(bare(word));
  }

  private static String bare(String word) {
    return word.replaceFirst("^--?", "");
  }
}
