package org.zkfc.redis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.net.URI;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.zkfc.health.HAService;

class RedisKindTest {
  private static HAService open(String url, Map<String, String> settings) {
    return new RedisKind().open("cache", "a", URI.create(url), settings);
  }

  @ParameterizedTest
  @CsvSource({
    "redis://host-a, host-a, 6379",
    "redis://redis_1:7000/0, redis_1, 7000",
    "rediss://[fd00::1]:6380/, fd00::1, 6380"
  })
  void readsAnAddress(String url, String host, int port) {
    try (HAService service = open(url, Map.of())) {
      assertThat(service.address().getHostString()).isEqualTo(host);
      assertThat(service.address().getPort()).isEqualTo(port);
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"redis://a:0", "redis://a:70000", "redis://a/3", "redis://a?password=hunter2"})
  void refusesAnAddressWithoutShowingIt(String url) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> open(url, Map.of()))
        .withMessageContaining("redis://HOST:PORT")
        .withMessageNotContaining("hunter2");
  }

  @ParameterizedTest
  @CsvSource({
    "redis://a, service.user, service.user needs service.password",
    "redis://a, service.tls.ca, Write rediss://",
    "rediss://a, service.tls.ca, Write @FILE",
    "rediss://a, service.tls.key, service.tls.key needs service.tls.cert"
  })
  void refusesASettingThatCannotWork(String url, String key, String advice) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> open(url, Map.of(key, "/etc/redis/file")))
        .withMessageStartingWith(key)
        .withMessageContaining(advice);
  }

  @ParameterizedTest
  @CsvSource({
    "member.a.sentinel, 0.0.0.0, put the wildcard in sentinel.bind",
    "member.a.sentinel, redis://a, HOST:PORT",
    "sentinel.name, two words, one word",
    "sentinel.bind, 0.0.0.0:1, only a host",
    "sentinel.old-password, x, needs sentinel.password",
    "sentinel.tls.key, x, needs sentinel.tls.cert",
    "sentinel.announce-hostnames, yes, true or false"
  })
  void refusesASentinelPortThatCannotWork(String key, String value, String advice) {
    Map<String, String> settings = new HashMap<>(Map.of("member.a.sentinel", "a"));
    settings.put(key, value);

    assertThatIllegalArgumentException()
        .isThrownBy(() -> open("redis://a", settings))
        .withMessageStartingWith(key)
        .withMessageContaining(advice);
  }

  @Test
  void anErrorDoesNotRepeatAPassword() {
    String error = "ERR unknown command 'CONFIG', with args beginning with: 'masterauth' 'hunter2'";

    assertThatThrownBy(new Reply("CONFIG", null, error)::require)
        .hasMessageContaining("must not be renamed")
        .hasMessageNotContaining("hunter2");
  }
}
