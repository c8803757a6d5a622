package org.zkfc.hadoop.config;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;

import java.time.Duration;
import java.util.Optional;
import org.apache.hadoop.conf.Configuration;
import org.zkfc.config.ConfigException;
import org.zkfc.config.Values;
import org.zkfc.core.turn.Timing;

/**
 * Each time is that of our key under {@code zkfc.}, else that of Hadoop's key if the operator set
 * it, else our default.
 *
 * @param conf as the local node sees it
 */
public record Timeouts(Cluster cluster, OwnKeys own, Configuration conf) {
  private static final String STEP_DOWN = "ha.failover-controller.graceful-fence.rpc-timeout.ms";
  private static final String ACTIVATION = "ha.failover-controller.new-active.rpc-timeout.ms";
  private static final String INTERVAL = "ha.health-monitor.check-interval.ms";
  private static final String HEALTH = "ha.health-monitor.rpc-timeout.ms";
  private static final Duration SHORTEST = ofMillis(10);
  private static final Duration SHORTEST_LEASE = ofMillis(400);

  /** Until ZooKeeper has answered. */
  public Timing timing() {
    return timing(hadoops(cluster.zooKeeperKeys().session()));
  }

  /** ZooKeeper keeps a session timeout within its own limits, and stock goes by what it grants. */
  public Timing timingFor(Duration granted) {
    boolean ofOurKey = own.nameOf("zookeeper.session-timeout").isPresent();
    return ofOurKey
        ? timing()
        : timing(hadoops(cluster.zooKeeperKeys().session()).map(asked -> granted));
  }

  private Timing timing(Optional<Duration> stockSession) {
    Duration transition = either("transition.timeout", ACTIVATION).orElse(ofSeconds(60));
    Duration stepDown = either("transition.step-down-timeout", STEP_DOWN).orElse(transition);
    Duration grace =
        ours("fencing.grace", Duration.ZERO).or(() -> hadoops(STEP_DOWN)).orElse(ofSeconds(1));

    return new Timing(
        ours("election.lease", SHORTEST_LEASE)
            .or(() -> stockSession.map(time -> longer(time, SHORTEST_LEASE)))
            .orElse(ofSeconds(3)),
        ours("election.max-lag", Duration.ZERO).orElse(ofSeconds(10)),
        transition,
        longer(stepDown, grace),
        grace,
        fenceTimeout(),
        healthTimeout(stockSession),
        either("zookeeper.session-timeout", cluster.zooKeeperKeys().session())
            .orElse(ofSeconds(10)));
  }

  public Duration healthInterval() {
    Duration interval = either("health.interval", INTERVAL).orElse(ofMillis(250));
    if (interval.compareTo(timing().healthTimeout()) >= 0) {
      throw new ConfigException(
          "Health checks are %s apart and time out after %s, so a healthy daemon would look hung. Raise %s or lower %s."
              .formatted(
                  Values.text(interval),
                  Values.text(timing().healthTimeout()),
                  own.nameOf("health.timeout").orElse(HEALTH),
                  own.nameOf("health.interval").orElse(INTERVAL)));
    }
    return interval;
  }

  /** Under its own elector, a ResourceManager outlasts any pause that its session does. */
  private Duration healthTimeout(Optional<Duration> stockSession) {
    Duration session = stockSession.orElse(Duration.ZERO);
    return either("health.timeout", HEALTH)
        .or(cluster::healthTimeout)
        .orElse(longer(session, ofSeconds(10)));
  }

  public Duration sshConnect() {
    return explicitSshConnect().orElse(ofSeconds(3));
  }

  private Optional<Duration> explicitSshConnect() {
    return either("fencing.ssh.connect-timeout", "dfs.ha.fencing.ssh.connect-timeout");
  }

  /** By default it leaves room for a connect timeout that the operator chose. */
  private Duration fenceTimeout() {
    return ours("fencing.timeout", SHORTEST)
        .orElse(ofSeconds(30).plus(explicitSshConnect().orElse(Duration.ZERO)));
  }

  /** How long {@code haadmin} waits for a state or a health check. */
  public Duration check() {
    return Keys.millis(conf, "ha.failover-controller.cli-check.rpc-timeout.ms");
  }

  /** How long a manual failover waits for the old active before it fences. */
  public Duration manualStepDown() {
    return Keys.millis(conf, STEP_DOWN);
  }

  /** How long a controller is asked to stay out of an election. */
  public Duration cede() {
    return Keys.millis(conf, STEP_DOWN).multipliedBy(2);
  }

  /** How long it may take a node to become active, once it is asked to take over. */
  public Duration takeover() {
    return cede().plus(timing().transition());
  }

  private Optional<Duration> either(String ourKey, String hadoopKey) {
    return ours(ourKey, SHORTEST).or(() -> hadoops(hadoopKey));
  }

  private Optional<Duration> ours(String key, Duration least) {
    return own.get(key, text -> Values.time(text, least));
  }

  private Optional<Duration> hadoops(String key) {
    return Keys.isExplicit(conf, key) ? Optional.of(Keys.millis(conf, key)) : Optional.empty();
  }

  private static Duration longer(Duration one, Duration other) {
    return one.compareTo(other) >= 0 ? one : other;
  }
}
