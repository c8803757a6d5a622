package org.zkfc.rig;

import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

/** A command line, and what it adds to the environment. Any object is a word, as its string. */
public record Command(List<String> words, Map<String, String> environment) {
  public static Command of(Object... words) {
    return new Command(List.of(), Map.of()).plus(words);
  }

  /** A small JVM on the test's own class path. */
  public static Command java(Class<?> main, Object... arguments) {
    return of(
            Path.of(System.getProperty("java.home"), "bin", "java"),
            "-XX:+UseSerialGC",
            "-XX:TieredStopAtLevel=1",
            "-XX:-UsePerfData",
            "-Xmx128m",
            main.getName())
        .plus(arguments)
        .with("CLASSPATH", System.getProperty("java.class.path"));
  }

  public static Command zkfc(Object... arguments) {
    return of(build().resolve("bin/zkfc")).plus(arguments);
  }

  public static Command haadmin(Object... arguments) {
    return of(build().resolve("bin/haadmin")).plus(arguments);
  }

  /** This checkout. */
  public static Path home() {
    return Path.of(Objects.requireNonNull(System.getProperty("zkfc.home"), "run with -Psystem"));
  }

  /** The built checkout under test: this one, unless {@code zkfc.build} names another. */
  public static Path build() {
    return home().resolve(System.getProperty("zkfc.build", ""));
  }

  public Command plus(Object... more) {
    return new Command(
        Stream.concat(words.stream(), Arrays.stream(more).map(String::valueOf)).toList(),
        environment);
  }

  /** Runs this through a wrapper, such as {@code ip netns exec NAME}. */
  public Command under(Object... wrapper) {
    return new Command(of(wrapper).plus(words.toArray()).words(), environment);
  }

  /** Runs this as another user, which needs root. It still ends with the test. */
  public Command as(String user) {
    return with("HOME", "/nonexistent")
        .under(
            "setpriv", "--reuid=" + user, "--regid=" + user, "--init-groups", "--pdeathsig=KILL");
  }

  public Command with(String variable, Object value) {
    Map<String, String> next = new HashMap<>(environment);
    next.put(variable, value.toString());
    return new Command(words, next);
  }
}
