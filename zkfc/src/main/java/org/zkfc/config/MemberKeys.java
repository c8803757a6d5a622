package org.zkfc.config;

import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import org.jspecify.annotations.Nullable;
import org.zkfc.fencing.NodeFencer;
import org.zkfc.health.HAService;
import org.zkfc.health.QuorumReplication;
import org.zkfc.health.Upstream;

/** Reads the members, and checks that they can form one cluster. */
final class MemberKeys {
  private static final int MAX_MEMBERS = 64;
  private static final int DEFAULT_PRIORITY = 100;

  private final Settings settings;
  private final ServiceKinds kinds;
  private final @Nullable StatusTls tls;
  private final Map<String, Setting> claimedAddresses = new HashMap<>();

  MemberKeys(Settings settings, ServiceKinds kinds, @Nullable StatusTls tls) {
    this.settings = settings;
    this.kinds = kinds;
    this.tls = tls;
  }

  List<Member> read(String cluster, NodeFencer fencer) {
    List<String> ids = listed(settings);
    refuseUnlisted(ids);
    List<Member> members = new ArrayList<>();
    for (String id : ids) {
      Member member = member(cluster, id, fencer);
      members.add(member);
      Member first = members.get(0);
      if (!member.service().traits().equals(first.service().traits())) {
        throw service(id)
            .wrong(
                "this kind of service fails over by other rules than %s's %s. Use one kind for all."
                    .formatted(first.id(), first.uri()));
      }
    }
    if (members.stream().allMatch(member -> member.priority() == 0)) {
      throw settings
          .given("members")
          .wrong("every member has priority 0, so none could be elected. Raise one.");
    }
    kinds.refuseUnread(settings, members);
    List<Upstream> all =
        members.stream().map(member -> new Upstream(member.id(), member.uri())).toList();
    for (Member member : members) {
      member
          .service()
          .ability(QuorumReplication.class)
          .ifPresent(service -> service.setMembers(all));
    }
    return FloatingIpKeys.addTo(List.copyOf(members), settings);
  }

  static List<String> listed(Settings settings) {
    return settings.require("members", "a, b").as(MemberKeys::ids);
  }

  private static List<String> ids(String text) {
    List<String> ids = Values.list(text);
    if (ids.size() > MAX_MEMBERS) {
      throw new IllegalArgumentException(
          "these are %d members, and the limit is %d.".formatted(ids.size(), MAX_MEMBERS));
    }
    Set<String> seen = new HashSet<>();
    for (String id : ids) {
      if (id.contains(" ") || id.contains(";")) {
        throw new IllegalArgumentException(
            "'%.80s' is not one id. Put commas between ids.".formatted(id));
      }
      if (!seen.add(Values.name(id))) {
        throw new IllegalArgumentException(id + " is listed twice. Keep one.");
      }
    }
    return ids;
  }

  private void refuseUnlisted(List<String> ids) {
    for (Setting setting : settings.all()) {
      Matcher key = KnownKeys.ANY_MEMBER.matcher(setting.key());
      if (key.matches() && !CommonKeys.AGENT_OPTION.matcher(setting.key()).matches()) {
        requireListed(key.group(1), ids, setting);
      }
    }
  }

  static void requireListed(String id, List<String> ids, Setting setting) {
    if (!ids.contains(id)) {
      throw setting
          .hidden()
          .wrong(
              "%.80s is not one of the members %s. Add it to members, or correct the key."
                  .formatted(id, ids));
    }
  }

  private Member member(String cluster, String id, NodeFencer fencer) {
    String prefix = "member." + id + ".";
    Setting controllerKey = settings.require(prefix + "controller", "host-" + id + ":8019");
    InetSocketAddress controller = controllerKey.as(text -> Addresses.parse(text, 0));
    if (Addresses.isWildcard(controller)) {
      throw controllerKey.wrong(
          "other members cannot reach this address. Give the host's name here, and put the"
              + " wildcard in "
              + prefix
              + "bind.");
    }
    claim(controller, controllerKey);
    Setting serviceKey = service(id);
    HAService service =
        FencingKeys.gated(kinds.open(cluster, id, serviceKey, settings), settings, cluster, id);
    claim(service.address(), serviceKey);
    return new Member(
        cluster,
        id,
        controller,
        settings.get(
            prefix + "bind", text -> Addresses.parse(text, controller.getPort()), controller),
        kinds.uri(serviceKey),
        settings.get(prefix + "priority", Values::priority, DEFAULT_PRIORITY),
        service,
        fencer,
        tls);
  }

  private Setting service(String id) {
    Setting service = settings.require("member." + id + ".service", "http://host-" + id + ":9000");
    boolean mayHoldSecret = service.value().contains("@") || service.value().contains("?");
    return mayHoldSecret ? service.hidden() : service;
  }

  private void claim(InetSocketAddress address, Setting setting) {
    String text = Addresses.text(address).toLowerCase(Locale.ROOT);
    Setting first = claimedAddresses.putIfAbsent(text, setting);
    if (first != null) {
      throw setting.wrong(
          "%s has this address too. Give each its own, as the other hosts reach it."
              .formatted(first));
    }
  }
}
