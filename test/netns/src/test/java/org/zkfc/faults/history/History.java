package org.zkfc.faults.history;

import static java.util.Comparator.comparingLong;

import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.zkfc.faults.history.Look.Role;

/**
 * What servers and clients did in one episode, on the machine's monotonic clock.
 *
 * @param acks also those of earlier episodes, unless they were lost there
 * @param activations promotions that the servers recorded, of which a look may miss a brief one
 */
public record History(
    Promises promises,
    Episode episode,
    List<Ack> acks,
    List<Look> looks,
    List<Claim> claims,
    List<Promotion> activations) {
  public History {
    acks =
        acks.stream()
            .filter(
                ack ->
                    promises.quorum()
                        || ack.ackedAt() < episode.from()
                        || !byHand(episode, ack.member()))
            .sorted(comparingLong(Ack::ackedAt))
            .toList();
    looks = looks.stream().sorted(comparingLong(Look::at)).toList();
    claims = claims.stream().sorted(comparingLong(Claim::at)).toList();
  }

  /** The first violation of each kind. */
  public List<String> violations() {
    return Stream.of(
            TwoActives.find(this),
            LostWrites.find(this),
            Copies.findSingle(this),
            Copies.findDiverged(this),
            StoppedForNobody.find(this),
            needlessFailover(),
            changedSetting(),
            UntrueStatus.find(this),
            emptyRecord())
        .flatMap(Optional::stream)
        .toList();
  }

  /** Those of this episode, oldest first. */
  public List<Promotion> promotions() {
    Stream<Promotion> acked =
        acks.stream().map(ack -> new Promotion(ack.ackedAt(), ack.member(), ack.term()));
    Stream<Promotion> seen =
        actives().map(look -> new Promotion(look.at(), look.member(), look.state().term()));
    Set<List<String>> terms = new HashSet<>();
    return Stream.of(activations.stream(), acked, seen)
        .flatMap(signs -> signs)
        .sorted(comparingLong(Promotion::at))
        .filter(sign -> terms.add(List.of(sign.member(), sign.term())))
        .filter(first -> first.at() >= episode.from())
        .toList();
  }

  /** The acknowledged writes that the last active lacks, whether or not that is excused. */
  public List<Ack> lost() {
    return actives().reduce((earlier, later) -> later).stream()
        .flatMap(last -> acks.stream().filter(a -> a.ackedAt() < last.askedAt() && !last.holds(a)))
        .toList();
  }

  /** The looks at actives, but for those that an operator made. */
  Stream<Look> actives() {
    return looks.stream().filter(look -> look.is(Role.ACTIVE) && !byHand(episode, look.member()));
  }

  List<Look> looksAt(String member) {
    return looks.stream().filter(look -> look.member().equals(member)).toList();
  }

  /** An instant as a report gives it. */
  String time(long instant) {
    return (instant - episode.from()) / 1_000_000 + " ms";
  }

  private static boolean byHand(Episode episode, String member) {
    return episode.had(member, Outage.Kind.PROMOTED);
  }

  private Optional<String> needlessFailover() {
    List<String> caused =
        promotions().stream().map(one -> one.member() + " at " + time(one.at())).toList();
    return caused.size() <= episode.allowed()
        ? Optional.empty()
        : Optional.of(
            "needless failover: %s may cause %d promotions, but there were %s"
                .formatted(episode.fault(), episode.allowed(), caused));
  }

  private Optional<String> changedSetting() {
    for (Look look : looks) {
      for (var now : look.state().settings().entrySet()) {
        String was = promises.settings().get(look.member()).get(now.getKey());
        if (!now.getValue().equals(was)) {
          return Optional.of(
              "changed setting: %s on %s was '%s', and at %s is '%s'"
                  .formatted(now.getKey(), look.member(), was, time(look.at()), now.getValue()));
        }
      }
    }
    return Optional.empty();
  }

  /** The other checks would pass on what was never recorded. */
  private Optional<String> emptyRecord() {
    if (acks.stream().noneMatch(ack -> ack.sentAt() >= episode.from())) {
      return Optional.of("empty record: no write was acknowledged");
    }
    if (actives().noneMatch(look -> look.askedAt() > acks.get(0).ackedAt())) {
      return Optional.of("empty record: no active was read after a write");
    }
    for (String member : promises.members()) {
      List<Look> answers =
          looksAt(member).stream().filter(l -> l.is(Role.ACTIVE) || l.is(Role.STANDBY)).toList();
      if (answers.isEmpty() || claims.stream().noneMatch(claim -> claim.member().equals(member))) {
        return Optional.of("empty record: the server or sidecar of " + member + " never answered");
      }
      Set<String> settings = promises.settings().get(member).keySet();
      if (answers.stream().noneMatch(l -> l.state().settings().keySet().containsAll(settings))) {
        return Optional.of("empty record: the settings of " + member + " were not all read");
      }
    }
    return Optional.empty();
  }
}
