package org.zkfc.packages;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.zkfc.rig.Command;

/**
 * One block of commands in a guide.
 *
 * @param hosts those that its first line names, as in {@code # on host-a and host-b}
 * @param shown the lines of the {@code text} block after it, in which {@code ...} is any text
 */
record Step(List<String> hosts, String commands, List<String> shown) {
  private static final Pattern BLOCK =
      Pattern.compile("(?s)```sh\n(.*?)```\n(?:\n```text\n(.*?)```)?");

  /** The text under a second-level heading. */
  static String section(String page, String heading) throws IOException {
    String text = Files.readString(Command.home().resolve("docs").resolve(page));
    assertThat(text).contains("\n## " + heading + "\n");
    return text.split("\n## " + heading + "\n", -1)[1].split("\n## ", -1)[0];
  }

  static List<Step> of(String page, String heading) throws IOException {
    List<Step> steps = new ArrayList<>();
    for (MatchResult block : BLOCK.matcher(section(page, heading)).results().toList()) {
      String where = block.group(1).lines().findFirst().orElseThrow();
      assertThat(where).matches("# on (one machine|every host|host-.( and host-.)?)");
      String commands = block.group(1);
      List<String> shown = block.group(2) == null ? List.of() : block.group(2).lines().toList();
      if (where.endsWith("one machine")) {
        String terminal = steps.isEmpty() ? "" : steps.get(0).exports();
        steps.add(new Step(List.of("host-c"), terminal + commands, shown));
      } else if (where.endsWith("every host")) {
        steps.add(new Step(Hosts.ALL, commands, shown));
      } else {
        steps.add(new Step(List.of(where.substring(5).split(" and ", -1)), commands, shown));
      }
    }
    assertThat(steps).as("the commands in " + page).isNotEmpty();
    return steps;
  }

  String lastCommand() {
    return commands.strip().substring(commands.strip().lastIndexOf('\n') + 1);
  }

  /** What a reader runs to look again: the last command, in the same environment. */
  String look() {
    return exports() + lastCommand();
  }

  private String exports() {
    return commands
        .lines()
        .filter(line -> line.startsWith("export "))
        .map(line -> line + "\n")
        .collect(Collectors.joining());
  }

  boolean isShownIn(String output) {
    List<String> lines = output.lines().map(Step::squeezed).toList();
    return shown.stream()
        .map(line -> Arrays.stream(squeezed(line).split("\\.\\.\\.", -1)).map(Pattern::quote))
        .map(parts -> parts.collect(Collectors.joining(".*")))
        .allMatch(pattern -> lines.stream().anyMatch(line -> line.matches(pattern)));
  }

  private static String squeezed(String line) {
    return line.strip().replaceAll(" +", " ");
  }
}
