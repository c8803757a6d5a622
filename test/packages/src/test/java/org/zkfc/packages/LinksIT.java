package org.zkfc.packages;

import static java.util.Locale.ROOT;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.zkfc.Sidecar;
import org.zkfc.rig.Command;
import org.zkfc.rig.Programs;
import org.zkfc.rig.Rig;

/** Every link and anchor works wherever the manual is read. */
class LinksIT {
  private static final Path TARGET = Command.home().resolve("target");
  private static final Pattern LINK = Pattern.compile("]\\(([^)]+)\\)");
  private static final Pattern HEADING = Pattern.compile("(?m)^#+ (.*)");
  private static final Pattern SHIPPED_FILE = Pattern.compile("`((?:bin|conf)/[\\w./@-]+)");
  private static final Pattern PAGE = Pattern.compile("\\b(docs/[\\w-]+\\.md(?:#[\\w-]+)?)");

  private @TempDir Path unpacked;

  @Test
  void inTheCheckout() throws IOException {
    assertThat(deadLinks(Command.home())).isEmpty();
  }

  @Test
  void inTheTarball() throws Exception {
    String top = "zkfc-" + Sidecar.version();
    unpack(Command.of("tar", "-xzf", TARGET.resolve(top + ".tar.gz"), "-C", unpacked));
    assertReadableWithNoSources(unpacked.resolve(top));
  }

  @Test
  void inTheDebianPackage() throws Exception {
    Path deb = TARGET.resolve("zkfc_" + Sidecar.version() + "_all.deb");
    unpack(Command.of(Programs.assumeInstalled("dpkg-deb", "dpkg"), "-x", deb, unpacked));
    assertReadableWithNoSources(unpacked.resolve("usr/share/zkfc"));
  }

  @Test
  void inMessagesAndComments() throws IOException {
    Path home = Command.home();
    List<String> named = new ArrayList<>();
    for (Path file : files(home, ".*\\.(java|js|html|sh)|(bin|conf|zkfc/packaging)/.*")) {
      named.addAll(matches(PAGE, Files.readString(file)));
    }
    assertThat(named).isNotEmpty().allMatch(link -> leadsSomewhere(home, link));
  }

  private static void unpack(Command command) throws Exception {
    try (Rig rig = new Rig("LinksIT")) {
      rig.run(command).output();
    }
  }

  private static void assertReadableWithNoSources(Path root) throws IOException {
    assertThat(deadLinks(root)).isEmpty();
    assertThat(root.resolve("README.md"))
        .content()
        .contains("bin/demo", "## Manual")
        .doesNotContain("Maven", "mvn", "test/run", "target/");
  }

  private static List<String> deadLinks(Path root) throws IOException {
    List<Path> pages = files(root, ".*\\.md");
    assertThat(pages).contains(root.resolve("README.md"), root.resolve("docs/redis.md"));
    List<String> dead = new ArrayList<>();
    for (Path page : pages) {
      String text = prose(page);
      Stream.concat(
              matches(LINK, text).stream()
                  .map(link -> link.startsWith("#") ? page.getFileName() + link : link)
                  .filter(link -> !leadsSomewhere(page.getParent(), link)),
              matches(SHIPPED_FILE, text).stream().filter(file -> !leadsSomewhere(root, file)))
          .forEach(link -> dead.add(root.relativize(page) + ": " + link));
    }
    return dead;
  }

  private static boolean leadsSomewhere(Path folder, String link) {
    String[] parts = link.split("#", 2);
    Path file = folder.resolve(parts[0]);
    return Files.exists(file) && (parts.length == 1 || anchors(file).contains(parts[1]));
  }

  /** As GitHub makes them. */
  private static List<String> anchors(Path page) {
    return matches(HEADING, prose(page)).stream()
        .map(heading -> heading.toLowerCase(ROOT).replaceAll("[^\\w -]", "").replace(' ', '-'))
        .toList();
  }

  private static String prose(Path page) {
    try {
      return Files.readString(page).replaceAll("(?s)```.*?```", "");
    } catch (IOException e) {
      throw new AssertionError(e);
    }
  }

  private static List<Path> files(Path root, String pattern) throws IOException {
    try (Stream<Path> paths = Files.walk(root)) {
      return paths
          .filter(
              path ->
                  root.relativize(path).toString().matches("(?!(.*/)?target/)(" + pattern + ")"))
          .filter(Files::isRegularFile)
          .toList();
    }
  }

  private static List<String> matches(Pattern pattern, String text) {
    return pattern.matcher(text).results().map(match -> match.group(1)).toList();
  }
}
