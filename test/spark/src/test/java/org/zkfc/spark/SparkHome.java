package org.zkfc.spark;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.zkfc.rig.Command;
import org.zkfc.rig.Ports;
import org.zkfc.rig.Rig;

/** An installation of Spark, made of links to the jars on the class path and to ours. */
final class SparkHome {
  static final String JVM_OPTIONS =
      "-XX:+UseSerialGC -XX:TieredStopAtLevel=1 -XX:-UsePerfData -Xms32m"
          + " --add-exports=java.base/sun.nio.ch=ALL-UNNAMED";

  private final Path home;

  SparkHome(Rig rig) throws IOException {
    home = rig.write("spark/RELEASE", "").getParent();
    Path jars = Files.createDirectory(home.resolve("jars"));
    int serial = 0;
    for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
      Path jar = Path.of(entry).toAbsolutePath();
      if (entry.endsWith(".jar") && !jar.getFileName().toString().startsWith("zkfc")) {
        Files.createSymbolicLink(jars.resolve(serial++ + "-" + jar.getFileName()), jar);
      }
    }
    Files.createSymbolicLink(
        jars.resolve("zkfc-spark.jar"), Command.build().resolve("target/lib/spark/zkfc-spark.jar"));
  }

  /** A JVM on Spark's jars and the test's classes, which listens on loopback alone. */
  Command java() {
    Path classes = Command.home().resolve("test/spark/target/test-classes");
    return Command.of(Path.of(System.getProperty("java.home"), "bin", "java"), "-Xmx512m")
        .plus((Object[]) JVM_OPTIONS.split(" ", -1))
        .plus("-Dspark.executor.extraClassPath=" + classes)
        .with("CLASSPATH", home + "/jars/*" + File.pathSeparator + classes)
        .with("JAVA_HOME", System.getProperty("java.home"))
        .with("SPARK_HOME", home)
        .with("SPARK_LOCAL_DIRS", home.resolve("tmp"))
        .with("SPARK_SCALA_VERSION", "2.13")
        .with("SPARK_LOCAL_IP", Ports.HOST)
        .with("SPARK_LOCAL_HOSTNAME", Ports.HOST);
  }
}
