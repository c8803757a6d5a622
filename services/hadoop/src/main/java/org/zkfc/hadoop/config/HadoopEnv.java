package org.zkfc.hadoop.config;

import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeoutException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.zkfc.config.ConfigException;
import org.zkfc.fencing.Command;

/**
 * The variables that Hadoop's own launcher would run with. A secure cluster names its JAAS and
 * Kerberos files only there, and fence scripts rely on what {@code hadoop-env.sh} exports.
 */
final class HadoopEnv {
  private static final Duration TIMEOUT = Duration.ofSeconds(20);
  private static final String START = "zkfc-environment";
  private static final String SOURCE_AND_PRINT =
      "set -a; for zkfc_file; do . \"$zkfc_file\"; done >/dev/null 2>&1;"
          + " unset zkfc_file ZKFC_RUN SHLVL; printf '"
          + START
          + "\\0'; env -0";

  /** The system properties that bear on security. Heap sizes and logging are not ours to take. */
  private static final Pattern PROPERTY =
      Pattern.compile(
          "-D((?:javax?\\.security|javax\\.net\\.ssl|sun\\.security|zookeeper|hadoop)\\.[^=]+)=(.*)");

  private HadoopEnv() {}

  /** Sources those of the launcher's scripts that exist, in its order. */
  static Map<String, String> read(Path folder, boolean yarn) {
    Map<String, String> variables = new HashMap<>(System.getenv());
    variables.put("HADOOP_CONF_DIR", folder.toString());
    List<String> files =
        Stream.of(
                folder + "/hadoop-env.sh",
                variables.getOrDefault("HOME", "") + "/.hadoop-env",
                folder + (yarn ? "/yarn-env.sh" : "/hdfs-env.sh"))
            .filter(file -> new File(file).exists())
            .toList();
    if (!files.isEmpty()) {
      for (String entry : source(files, variables).split("\0", -1)) {
        int equals = entry.indexOf('=');
        if (equals > 0) {
          variables.put(entry.substring(0, equals), entry.substring(equals + 1));
        }
      }
    }
    return Map.copyOf(variables);
  }

  private static String source(List<String> files, Map<String, String> variables) {
    List<String> line = new ArrayList<>(List.of("bash", "-c", SOURCE_AND_PRINT, "bash"));
    line.addAll(files);
    String problem = String.join(" and ", files) + " cannot be sourced: ";
    try {
      String output = new Command(line, variables, "").run(TIMEOUT).output();
      int start = output.indexOf(START + '\0');
      if (start < 0) {
        throw new ConfigException(
            problem
                + "the shell exits there, or the environment is above "
                + Command.MAX_OUTPUT_BYTES
                + " bytes. Try it in bash.");
      }
      return output.substring(start);
    } catch (IOException | TimeoutException e) {
      throw new ConfigException(problem + e.getMessage() + ". Try it in bash.", e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new ConfigException(problem + "interrupted", e);
    }
  }

  /**
   * The security properties among the JVM options of the controller, or of the admin command. The
   * last mention counts.
   */
  static Map<String, String> systemProperties(
      Map<String, String> variables, boolean yarn, boolean controller) {
    List<String> options = new ArrayList<>();
    options.add(optionsOf(variables, "OPTS", yarn ? "YARN" : "HADOOP", "HADOOP"));
    if (!controller) {
      options.add(optionsOf(variables, "CLIENT_OPTS", yarn ? "YARN" : "HADOOP", "HADOOP"));
    }
    options.add(
        yarn
            ? optionsOf(
                variables, controller ? "RESOURCEMANAGER_OPTS" : "RMADMIN_OPTS", "HADOOP", "YARN")
            : optionsOf(variables, controller ? "ZKFC_OPTS" : "HAADMIN_OPTS", "HADOOP", "HDFS"));
    Map<String, String> properties = new LinkedHashMap<>();
    for (String option : String.join(" ", options).split("\\s+", -1)) {
      Matcher property = PROPERTY.matcher(option);
      if (property.matches()) {
        properties.put(property.group(1), property.group(2));
      }
    }
    return properties;
  }

  /** In Hadoop's launcher, a variable's older name replaces the newer one unless it is empty. */
  private static String optionsOf(
      Map<String, String> variables, String name, String olderPrefix, String prefix) {
    String older = variables.getOrDefault(olderPrefix + "_" + name, "");
    return older.isEmpty() ? variables.getOrDefault(prefix + "_" + name, "") : older;
  }
}
