package org.zkfc.status;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.zkfc.config.Addresses;
import org.zkfc.config.Member;
import org.zkfc.config.Setup;
import org.zkfc.config.Values;
import org.zkfc.core.turn.Timing;
import org.zkfc.fencing.NodeFencer;
import org.zkfc.health.HAService.HoldsAddress;

/**
 * The body of {@code /settings}: the values in force that members must agree on. Secrets, commands
 * and fence methods' arguments are left out, since even a digest would let a weak one be guessed.
 *
 * @param reloadRefused the sidecar refused its file at its last reload
 */
public record SharedSettings(Map<String, String> settings, boolean reloadRefused) {
  /** An ability of a service: it has further keys that members must agree on. */
  public interface Source {
    /** The keys and values in force. No secret is among them. */
    Map<String, String> shared();
  }

  public SharedSettings {
    settings = new TreeMap<>(Map.copyOf(settings));
  }

  public static SharedSettings of(Setup setup) {
    Timing timing = setup.timing();
    Map<String, String> all = new TreeMap<>();
    Map.of(
            "zookeeper.session-timeout", timing.session(),
            "health.interval", setup.healthInterval(),
            "health.timeout", timing.healthTimeout(),
            "election.lease", timing.lease(),
            "election.max-lag", timing.maxLag(),
            "transition.timeout", timing.transition(),
            "transition.step-down-timeout", timing.stepDown(),
            "fencing.grace", timing.fenceGrace(),
            "fencing.timeout", timing.fenceTimeout())
        .forEach((key, time) -> all.put(key, Values.text(time)));
    String[] serversAndChroot = setup.zookeeper().connect().split("(?=/)", 2);
    serversAndChroot[0] =
        Arrays.stream(serversAndChroot[0].split(",", -1)).sorted().collect(joining(","));
    all.put("zookeeper.connect", String.join("", serversAndChroot));
    String base = setup.zookeeper().layout().base();
    all.put("zookeeper.parent", base.substring(0, Math.max(1, base.lastIndexOf('/'))));
    List<Member> members = setup.members();
    all.put("members", members.stream().map(Member::id).sorted().collect(joining(", ")));
    all.put(
        "fencing",
        members.stream().map(m -> methods(m.fencer())).distinct().sorted().collect(joining(" / ")));
    all.put(
        "floating-ip",
        members.get(0).service().ability(HoldsAddress.class).map(Object::toString).orElse("none"));
    for (Member member : members) {
      String prefix = "member." + member.id();
      all.put(prefix + ".controller", Addresses.text(member.controller()));
      all.put(prefix + ".service", member.uri().toString().replaceFirst("[?#].*", ""));
      all.put(prefix + ".priority", Integer.toString(member.priority()));
      member.service().ability(Source.class).ifPresent(more -> all.putAll(more.shared()));
    }
    return new SharedSettings(all, false);
  }

  /** For a command, which does not read every fence method. */
  public SharedSettings withoutFencing() {
    Map<String, String> rest = new TreeMap<>(settings);
    rest.remove("fencing");
    return new SharedSettings(rest, reloadRefused);
  }

  private static String methods(NodeFencer fencer) {
    List<String> names = new ArrayList<>(fencer.methodNames());
    if (fencer.kills()) {
      names.add(0, "kill");
    }
    if (fencer.selfFences()) {
      names.add("selffence");
    }
    return names.isEmpty() ? "none" : String.join(", ", names);
  }
}
