package org.zkfc.rig;

import static java.util.stream.Collectors.joining;

import java.util.LinkedHashMap;
import java.util.Map;

/** The settings of a {@code zkfc.properties}. */
public final class SidecarConfig {
  private final Map<String, String> settings = new LinkedHashMap<>();

  public SidecarConfig(String cluster, String zookeeper) {
    settings.put("cluster", cluster);
    settings.put("zookeeper.connect", zookeeper);
  }

  /** Adds a member, with the address of its sidecar and the URL of its service. */
  public SidecarConfig member(String id, String controller, String service) {
    settings.merge("members", id, (before, next) -> before + ", " + next);
    return set("member." + id + ".controller", controller)
        .set("member." + id + ".service", service);
  }

  public SidecarConfig set(String key, String value) {
    settings.put(key, value);
    return this;
  }

  /** Sets what each line of the form {@code key = value} says. */
  public SidecarConfig setAll(String lines) {
    lines.lines().map(line -> line.split(" = ", 2)).forEach(pair -> set(pair[0], pair[1]));
    return this;
  }

  public String text() {
    return settings.entrySet().stream()
        .map(setting -> setting.getKey() + " = " + setting.getValue() + "\n")
        .collect(joining());
  }
}
