package org.zkfc.sdk;

import java.security.SecureRandom;
import java.util.function.Supplier;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLContextSpi;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLServerSocketFactory;
import javax.net.ssl.SSLSessionContext;
import javax.net.ssl.SSLSocketFactory;
import javax.net.ssl.TrustManager;

/**
 * Makes each connection from the latest context. The JDK's server keeps the one it started with.
 */
final class LatestKey extends SSLContextSpi {
  private final Supplier<SSLContext> latest;

  private LatestKey(Supplier<SSLContext> latest) {
    this.latest = latest;
  }

  static SSLContext of(Supplier<SSLContext> latest) {
    return new SSLContext(new LatestKey(latest), latest.get().getProvider(), "TLS") {};
  }

  @Override
  protected void engineInit(KeyManager[] keys, TrustManager[] trust, SecureRandom random) {
    throw new UnsupportedOperationException("it takes whole contexts");
  }

  @Override
  protected SSLSocketFactory engineGetSocketFactory() {
    return latest.get().getSocketFactory();
  }

  @Override
  protected SSLServerSocketFactory engineGetServerSocketFactory() {
    return latest.get().getServerSocketFactory();
  }

  @Override
  protected SSLEngine engineCreateSSLEngine() {
    return latest.get().createSSLEngine();
  }

  @Override
  protected SSLEngine engineCreateSSLEngine(String host, int port) {
    return latest.get().createSSLEngine(host, port);
  }

  @Override
  protected SSLSessionContext engineGetServerSessionContext() {
    return latest.get().getServerSessionContext();
  }

  @Override
  protected SSLSessionContext engineGetClientSessionContext() {
    return latest.get().getClientSessionContext();
  }
}
