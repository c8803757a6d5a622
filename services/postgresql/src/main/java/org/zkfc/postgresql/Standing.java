package org.zkfc.postgresql;

import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.zkfc.health.Position;
import org.zkfc.health.QuorumReplication;
import org.zkfc.health.ServiceRefusedException;
import org.zkfc.health.Upstream;

/**
 * A data directory's place in the cluster. It is kept in {@code postgresql.auto.conf}, so that it
 * changes in one step with the settings that follow from it, and goes where the data goes.
 *
 * @param epoch in which it last led or followed
 * @param left it confirms nothing in this epoch or before
 * @param timeline the highest that a sidecar has led it to. A higher one was begun by hand.
 * @param owes the LSN that it must reach before it has all that this member may have confirmed
 * @param forced the last timeline that was begun with no proof that it had every commit
 * @param upstream the member that it streams from; empty if none
 * @param confirms it does so under the name that the primary of {@code epoch} counts
 * @param standbys its {@code synchronous_standby_names}; null to leave an adopted primary's own
 */
record Standing(
    long epoch,
    long left,
    long timeline,
    long owes,
    long forced,
    String upstream,
    boolean confirms,
    @Nullable String standbys) {
  /** Of data that this member's sidecar has not dealt with. */
  static final Standing UNKNOWN = new Standing(0, 0, 0, Long.MAX_VALUE, 0, "", false, null);

  static final String EPOCH = "zkfc.epoch";
  static final String FORCED = "zkfc.forced";
  static final String STANDBYS = "zkfc.standbys";
  static final String OWNER = "zkfc.member";

  static String owner(Site site) {
    return site.cluster + "/" + site.member;
  }

  /** A copy of another member's directory has that member's, which says nothing of this one. */
  static Standing of(Map<String, String> settings, Site site) {
    if (!owner(site).equals(settings.get(OWNER))) {
      return UNKNOWN;
    }
    try {
      return new Standing(
          Long.parseLong(settings.getOrDefault(EPOCH, "")),
          Long.parseLong(settings.getOrDefault("zkfc.left", "")),
          Long.parseLong(settings.getOrDefault("zkfc.timeline", "")),
          Long.parseLong(settings.getOrDefault("zkfc.owes", "")),
          Long.parseLong(settings.getOrDefault(FORCED, "")),
          settings.getOrDefault("zkfc.upstream", ""),
          "on".equals(settings.get("zkfc.confirms")),
          settings.get(STANDBYS));
    } catch (NumberFormatException edited) {
      return UNKNOWN;
    }
  }

  Map<String, String> settings(Site site) {
    Map<String, String> settings = new HashMap<>();
    settings.put(OWNER, owner(site));
    settings.put(EPOCH, Long.toString(epoch));
    settings.put("zkfc.left", Long.toString(left));
    settings.put("zkfc.timeline", Long.toString(timeline));
    settings.put("zkfc.owes", Long.toString(owes));
    settings.put(FORCED, Long.toString(forced));
    settings.put("zkfc.upstream", upstream);
    settings.put("zkfc.confirms", confirms ? "on" : "off");
    if (standbys != null) {
      settings.put(STANDBYS, standbys);
      settings.put("synchronous_standby_names", standbys);
    }
    return settings;
  }

  Standing unlessOver(long wanted) throws ServiceRefusedException {
    if (wanted <= left || wanted < epoch) {
      throw new ServiceRefusedException("epoch " + wanted + " is over");
    }
    return this;
  }

  /** Whether it is set to stream from that member, under the name that counts in that epoch. */
  boolean follows(long inEpoch, Upstream member) {
    return upstream.equals(member.id())
        && (confirms ? epoch == inEpoch : inEpoch == QuorumReplication.COPY_ONLY);
  }

  boolean whole(Position has) {
    return has.dataEpoch() <= timeline && has.offset() >= owes;
  }

  Standing detached(long leaving) {
    return new Standing(
        epoch, Math.max(left, leaving), timeline, owes, forced, "", false, Names.NOBODY);
  }

  /** The primary has everything that was acknowledged, so nothing beyond its position is owed. */
  Standing following(long inEpoch, Source primary) {
    Position has = primary.position();
    return new Standing(
        inEpoch,
        left,
        has.dataEpoch(),
        Math.min(owes, has.offset()),
        primary.forced(),
        primary.id(),
        true,
        Names.NOBODY);
  }

  Standing copying(Source standby) {
    return new Standing(
        epoch,
        left,
        standby.position().dataEpoch(),
        owes,
        Math.max(forced, standby.forced()),
        standby.id(),
        false,
        Names.NOBODY);
  }

  /** As above, before their histories have been compared: its own timeline stays unvouched for. */
  Standing feedingOn(Source other) {
    return new Standing(epoch, left, timeline, owes, forced, other.id(), false, Names.NOBODY);
  }

  Standing leading(long inEpoch, long onTimeline, boolean proven, @Nullable String names) {
    return new Standing(
        inEpoch, left, onTimeline, 0, proven ? forced : onTimeline, "", false, names);
  }
}
