package org.zkfc.sdk;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.gson.JsonObject;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.OptionalLong;
import java.util.concurrent.ScheduledExecutorService;

/**
 * Activates a service that does nothing, so that the real activation waits for no class to load.
 */
final class WarmUp implements ManagedService {
  private static final long LIMIT_MILLIS = 1000;

  private WarmUp() {}

  static void run(ScheduledExecutorService timer) {
    Protocol protocol = new Protocol(new WarmUp(), () -> 0, true, timer);
    try {
      try {
        JsonObject body = protocol.status(OptionalLong.empty());
        body.addProperty("epoch", 1);
        body.addProperty("until", LIMIT_MILLIS);
        Request request = Request.read(new ByteArrayInputStream(body.toString().getBytes(UTF_8)));
        protocol.active(request);
        protocol.lease(request);
        protocol.standby(request);
      } finally {
        protocol.close(LIMIT_MILLIS);
      }
    } catch (IOException | Refusal e) {
      throw new IllegalStateException("a service that does nothing cannot refuse", e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  @Override
  public void becomeActive(Lease lease) {}

  @Override
  public void becomeStandby() {}
}
