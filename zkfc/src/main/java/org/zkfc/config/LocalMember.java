package org.zkfc.config;

import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Which member a sidecar is. */
public final class LocalMember {
  private LocalMember() {}

  /**
   * The member with this id, or with none, the one whose controller address is on this host. Where
   * that does not settle it, the one whose id or controller has this host's name.
   *
   * @throws ConfigException unless there is exactly one
   */
  public static Member of(Setup setup, @Nullable String id) {
    if (id != null) {
      return named(setup, id, "--id");
    }
    List<Member> local =
        setup.members().stream().filter(member -> ThisHost.has(member.controller())).toList();
    List<Member> named =
        (local.isEmpty() ? setup.members() : local)
            .stream().filter(LocalMember::hasOurName).toList();
    if (named.size() == 1) {
      return named.get(0);
    }
    if (local.isEmpty()) {
      // As at boot, before the name server or the address is up.
      throw ThisHost.notAmong(
          setup.members().stream().map(Member::controller).toList(),
          "no member's address resolves to this host. Say with --id or ZKFC_ID which of %s this is."
              .formatted(describe(setup.members())));
    }
    if (local.size() > 1) {
      throw new ConfigException(
          "several members are on this host. Say with --id or ZKFC_ID which of %s this is."
              .formatted(describe(local)));
    }
    return local.get(0);
  }

  /**
   * The member with the id that {@code origin}, an option or a variable, gives.
   *
   * @throws ConfigException if there is none
   */
  public static Member named(Setup setup, String id, String origin) {
    return setup
        .member(id)
        .orElseThrow(
            () ->
                new ConfigException(
                    "%s %s is not a member of %s. Give it one of %s."
                        .formatted(origin, id, setup.cluster(), describe(setup.members()))));
  }

  /** As {@link #of}, but it waits until the names that the sidecar needs to start resolve. */
  public static Member await(Setup setup, @Nullable String id) throws InterruptedException {
    return ThisHost.awaitNames(
        () -> {
          Member self = of(setup, id);
          ThisHost.resolve(self.bind());
          return self;
        });
  }

  private static boolean hasOurName(Member member) {
    return (!member.id().contains(".") && ThisHost.isCalled(member.id()))
        || ThisHost.isCalled(member.controller().getHostString());
  }

  private static String describe(List<Member> members) {
    return members.stream()
        .map(member -> member.id() + " (" + Addresses.text(member.controller()) + ")")
        .collect(Collectors.joining(", "));
  }
}
