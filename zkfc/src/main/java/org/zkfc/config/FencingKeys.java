package org.zkfc.config;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import org.zkfc.fencing.FenceSettings;
import org.zkfc.fencing.NodeFencer;
import org.zkfc.gate.Netfence;
import org.zkfc.health.HAService;
import org.zkfc.health.Traits;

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
      if (method.as(Netfence::parse).isEmpty()) {
        lines.add(method.value());
        fencer = method.hidden().as(line -> NodeFencer.parse(lines, shared));
      }
    }
    return fencer;
  }

  /**
   * The service behind netfence, if that is listed. It is no step of fencing, so it has no turn.
   */
  static HAService gated(HAService service, Settings settings, String cluster, String member) {
    Set<Integer> ports = new HashSet<>();
    boolean listed = false;
    for (Setting method : methods(settings)) {
      Optional<Set<Integer>> more = method.as(Netfence::parse);
      if (more.isPresent() && service.traits().binding() == Traits.Binding.EXIT) {
        throw method.wrong("this kind of service could become active past the gate. Remove it.");
      }
      if (more.isPresent() && service.traits().quorum()) {
        throw method.wrong(
            "this kind of service needs no netfence, as its standbys stop an old active. Remove it.");
      }
      if (more.isPresent() && service.traits().addressIsTheRole()) {
        throw method.wrong(
            "tcp:// needs no fence method, as the lease binds its address. Remove it.");
      }
      more.ifPresent(ports::addAll);
      listed |= more.isPresent();
    }
    return listed
        ? Netfence.around(
            service, cluster, member, ports, new TimingKeys(settings).timing().stepDown())
        : service;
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
