package org.zkfc.http;

import com.google.gson.JsonObject;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Map;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;
import org.zkfc.health.Activation;
import org.zkfc.health.HAService;
import org.zkfc.health.ServiceRefusedException;
import org.zkfc.health.ServiceStatus;
import org.zkfc.health.Traits;
import org.zkfc.health.Upstream;

/** The four calls of the protocol. */
final class HttpService implements HAService, HAService.TakesGrants, HAService.Reloads {
  /** A step-down raises the service's floor, so an older activation that lands late is refused. */
  private static final Traits TRAITS = new Traits(Traits.Binding.STEP_DOWN, false);

  private volatile Endpoint endpoint;

  HttpService(Endpoint endpoint) {
    this.endpoint = endpoint;
  }

  @Override
  public void takeSettingsOf(Reloads fresh) {
    Endpoint next = ((HttpService) fresh).endpoint;
    endpoint = new Endpoint(next.base(), next.token(), next.trust(), endpoint.kept());
  }

  @Override
  public InetSocketAddress address() {
    return endpoint.address();
  }

  @Override
  public Traits traits() {
    return TRAITS;
  }

  @Override
  public ServiceStatus status(Duration timeout) throws IOException {
    return status(Map.of(), timeout);
  }

  /** Told the timeout, a service can judge a slow health check itself, and keep its lease. */
  @Override
  public ServiceStatus poll(Duration timeout) throws IOException {
    return status(Map.of("Zkfc-Health-Timeout", Long.toString(timeout.toMillis())), timeout);
  }

  private ServiceStatus status(Map<String, String> headers, Duration timeout) throws IOException {
    return StatusParser.parse(Call.get(endpoint, "/ha/status", headers, timeout));
  }

  @Override
  public Activation prepareActivation(Duration timeout) throws IOException {
    return new InstanceActivation(status(timeout));
  }

  @Override
  public void transitionToStandby(long epoch, @Nullable Upstream follow, Duration timeout)
      throws IOException {
    JsonObject upstream = null;
    if (follow != null) {
      upstream = new JsonObject();
      upstream.addProperty("id", follow.id());
      upstream.addProperty("service", follow.service().toString());
    }
    JsonObject body = new JsonObject();
    body.addProperty("epoch", epoch);
    body.add("follow", upstream);
    new Call(endpoint, "/ha/standby", body).post(timeout);
  }

  @Override
  public void grant(long epoch, String instance, long until, Duration timeout) throws IOException {
    new Call(endpoint, "/ha/lease", permission(epoch, instance, OptionalLong.of(until)))
        .post(timeout);
  }

  /** Idle connections belong to the JDK, which closes them. */
  @Override
  public void close() {}

  private static JsonObject permission(long epoch, String instance, OptionalLong until) {
    JsonObject body = new JsonObject();
    body.addProperty("epoch", epoch);
    body.addProperty("instance", instance);
    if (until.isPresent()) {
      body.addProperty("until", until.getAsLong());
    }
    return body;
  }

  /** Bound to a process by its instance, which any other process refuses. */
  private final class InstanceActivation implements Activation {
    private final ServiceStatus identified;
    private boolean spent;
    private @Nullable Call call;

    InstanceActivation(ServiceStatus identified) {
      this.identified = identified;
    }

    @Override
    public ServiceStatus identified() {
      return identified;
    }

    @Override
    public void transitionToActive(long epoch, OptionalLong until, Duration timeout)
        throws IOException {
      Call activate =
          new Call(endpoint, "/ha/active", permission(epoch, identified.instance(), until));
      synchronized (this) {
        if (spent) {
          throw new ServiceRefusedException(activate + " was not sent: it is used up or cancelled");
        }
        spent = true;
        call = activate;
      }
      activate.post(timeout);
    }

    @Override
    public synchronized void close() {
      spent = true;
      if (call != null) {
        call.abandon();
      }
    }
  }
}
