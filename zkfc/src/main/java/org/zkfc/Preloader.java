package org.zkfc;

import java.io.File;
import java.io.IOException;
import java.util.Collections;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

/** Loads the sidecar's classes at its start, so that its first failover does not wait for them. */
final class Preloader {
  /** Not those of the command lines, which would only take memory. */
  private static final Pattern WANTED =
      Pattern.compile("(?!.*/(?:cli|admin|check)/)(org/zkfc/.*)\\.class");

  private Preloader() {}

  static void run() {
    for (String path : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
      if (path.matches(".*/lib/(hadoop/)?zkfc[^/]*\\.jar")) {
        load(path);
      }
    }
  }

  private static void load(String path) {
    try (ZipFile jar = new ZipFile(path)) {
      for (ZipEntry entry : Collections.list(jar.entries())) {
        Matcher name = WANTED.matcher(entry.getName());
        if (name.matches()) {
          Class.forName(name.group(1).replace('/', '.'));
        }
      }
    } catch (IOException | ClassNotFoundException e) {
      throw new IllegalStateException("cannot load the classes of " + path, e);
    }
  }
}
