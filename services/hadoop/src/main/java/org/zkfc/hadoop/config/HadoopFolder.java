package org.zkfc.hadoop.config;

import java.net.MalformedURLException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hdfs.HdfsConfiguration;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.zkfc.config.ConfigException;

/**
 * A Hadoop configuration folder, as read.
 *
 * <p>Reading one changes the JVM as Hadoop's launcher would have: the folder joins this thread's
 * class path, where Hadoop looks for its policy and TLS files, and security properties are set.
 */
public record HadoopFolder(Cluster cluster, Map<String, String> env) {
  private static final List<String> SITE_FILES =
      List.of("core-site.xml", "hdfs-site.xml", "yarn-site.xml");

  /** For a sidecar, and for {@code -formatZK}. */
  public static HadoopFolder forController(Path folder, Options options) {
    return read(folder.toAbsolutePath(), options, true);
  }

  /** For an operator's command, which may run on any host. */
  public static HadoopFolder forAdmin(Path folder, Options options) {
    return read(folder.toAbsolutePath(), options, false);
  }

  private static HadoopFolder read(Path folder, Options options, boolean controller) {
    if (options.files().isEmpty()
        && SITE_FILES.stream().noneMatch(name -> Files.exists(folder.resolve(name)))) {
      throw new ConfigException(
          "%s has none of %s. Give --config a Hadoop configuration folder, or a properties file."
              .formatted(folder, String.join(", ", SITE_FILES)));
    }
    Thread.currentThread().setContextClassLoader(classPathWith(folder));
    Configuration conf = load(HdfsConfiguration::new, folder, options);
    boolean yarn = options.yarn();
    if (yarn || (options.nameservice() == null && !Nameservice.isIntended(conf))) {
      conf = load(YarnConfiguration::new, folder, options);
      yarn |= ResourceManagers.isIntended(conf);
    }
    Map<String, String> env = applyEnv(folder, conf, yarn, controller);
    String id = options.id();
    if (id != null) {
      conf.set(Nameservice.OWN_NAMENODE, id);
      conf.set(ResourceManagers.OWN_ID, id);
    }
    if (yarn) {
      return new HadoopFolder(ResourceManagers.read(conf), env);
    }
    return new HadoopFolder(
        controller
            ? Nameservice.ofThisHost(conf, options.nameservice())
            : Nameservice.named(conf, options.nameservice()),
        env);
  }

  private static ClassLoader classPathWith(Path folder) {
    try {
      return new URLClassLoader(
          new URL[] {folder.toUri().toURL()}, HadoopFolder.class.getClassLoader());
    } catch (MalformedURLException e) {
      throw new ConfigException(folder + " cannot be put on a class path. Rename it.", e);
    }
  }

  private static Configuration load(Supplier<Configuration> kind, Path folder, Options options) {
    List<Path> extra = options.files().stream().map(Path::of).map(Path::toAbsolutePath).toList();
    for (Path file : extra) {
      if (!Files.isRegularFile(file)) {
        throw new ConfigException("There is no file " + file + ". Correct -conf.");
      }
    }
    try {
      Configuration conf = kind.get();
      extra.forEach(file -> conf.addResource(new org.apache.hadoop.fs.Path(file.toUri())));
      conf.size(); // Hadoop reads the files at their first use.
      options.overrides().forEach((key, value) -> conf.set(key, value, "-D"));
      return conf;
    } catch (RuntimeException e) {
      Throwable cause = e.getCause() == null ? e : e.getCause();
      throw new ConfigException(
          "%s cannot be read: %s"
              .formatted(
                  Stream.concat(SITE_FILES.stream().map(folder::resolve), extra.stream())
                      .filter(HadoopFolder::isBroken)
                      .findFirst()
                      .orElse(folder),
                  String.valueOf(cause.getMessage()).replaceAll("\\s+", " ")),
          e);
    }
  }

  /** Not all of the parser's messages name their file. */
  private static boolean isBroken(Path file) {
    Configuration alone = new Configuration(false);
    alone.addResource(new org.apache.hadoop.fs.Path(file.toUri()));
    try {
      alone.size();
      return false;
    } catch (RuntimeException e) {
      return true;
    }
  }

  private static Map<String, String> applyEnv(
      Path folder, Configuration conf, boolean yarn, boolean controller) {
    Map<String, String> env = HadoopEnv.read(folder, yarn);
    HadoopEnv.systemProperties(env, yarn, controller).forEach(System.getProperties()::putIfAbsent);
    // For ${env.NAME}, Hadoop falls back on the key env.NAME if this process lacks the variable.
    env.forEach(
        (name, value) -> {
          if (System.getenv(name) == null) {
            conf.set("env." + name, value);
          }
        });
    return env;
  }
}
