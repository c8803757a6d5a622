package org.zkfc.config;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import org.zkfc.fencing.FenceSettings;
import org.zkfc.fencing.NodeFencer;

/** Reads the fence methods and their settings. */
final class FencingKeys {
  private static final int MAX_METHODS = 16;

  private FencingKeys() {}

  static NodeFencer read(Settings settings, TimingKeys times, boolean fences) {
    List<Setting> methods = methods(settings);
    boolean usesSsh = methods.stream().anyMatch(method -> method.value().startsWith("sshfence"));
    FenceSettings shared =
        new FenceSettings(
            sshKeys(settings),
            times.sshConnectTimeout(usesSsh),
            Map.of(),
            AgentKeys.read(settings, methods, fences));
    List<String> lines = new ArrayList<>();
    NodeFencer fencer;
    try {
      fencer = NodeFencer.parse(lines, shared);
    } catch (IllegalArgumentException brokenPlugin) {
      throw new ConfigException(String.valueOf(brokenPlugin.getMessage()), brokenPlugin);
    }
    // One more line each time, so that an error can name its line.
    for (Setting method : methods) {
      lines.add(method.value());
      fencer = method.hidden().as(line -> NodeFencer.parse(lines, shared));
    }
    return fencer;
  }

  /** A wrong name would otherwise first show in an outage. */
  static void requireSshKeys(Settings settings) {
    for (Path key : sshKeys(settings)) {
      if (!Files.isRegularFile(key) || !Files.isReadable(key)) {
        throw settings
            .given("fencing.ssh.key")
            .wrong(
                "%s is not a file that user %s can read. Correct the name or the permissions."
                    .formatted(key, System.getProperty("user.name")));
      }
    }
  }

  private static List<Path> sshKeys(Settings settings) {
    return settings.get(
        "fencing.ssh.key",
        text -> Values.list(text).stream().map(settings::resolve).toList(),
        List.of());
  }

  private static List<Setting> methods(Settings settings) {
    Map<Integer, Setting> byNumber = new TreeMap<>();
    for (Setting setting : settings.all()) {
      Matcher key = CommonKeys.FENCE_METHOD.matcher(setting.key());
      if (key.matches()) {
        byNumber.put(Integer.valueOf(key.group(1)), settings.require(setting.key(), "kill"));
        if (byNumber.size() > MAX_METHODS) {
          throw setting.hidden().wrong("the limit is " + MAX_METHODS + " methods. Remove some.");
        }
      }
    }
    return List.copyOf(byNumber.values());
  }
}
