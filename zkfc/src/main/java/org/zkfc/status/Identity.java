package org.zkfc.status;

import java.security.SecureRandom;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLContextSpi;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLServerSocketFactory;
import javax.net.ssl.SSLSessionContext;
import javax.net.ssl.SSLSocketFactory;
import javax.net.ssl.TrustManager;

/**
 * The key that a status server presents. The JDK's server keeps the context that it was started
 * with, so this one makes each connection from the latest. No earlier session can be resumed.
 */
final class Identity extends SSLContextSpi {
  private volatile SSLContext latest;

  Identity(SSLContext first) {
    latest = first;
  }

  void replace(SSLContext next) {
    latest = next;
  }

  SSLContext context() {
    return new SSLContext(this, latest.getProvider(), latest.getProtocol()) {};
  }

  @Override
  protected void engineInit(KeyManager[] keys, TrustManager[] trust, SecureRandom random) {
    throw new UnsupportedOperationException("it takes whole contexts");
  }

  @Override
  protected SSLSocketFactory engineGetSocketFactory() {
    return latest.getSocketFactory();
  }

  @Override
  protected SSLServerSocketFactory engineGetServerSocketFactory() {
    return latest.getServerSocketFactory();
  }

  @Override
  protected SSLEngine engineCreateSSLEngine() {
    return latest.createSSLEngine();
  }

  @Override
  protected SSLEngine engineCreateSSLEngine(String host, int port) {
    return latest.createSSLEngine(host, port);
  }

  @Override
  protected SSLSessionContext engineGetServerSessionContext() {
    return latest.getServerSessionContext();
  }

  @Override
  protected SSLSessionContext engineGetClientSessionContext() {
    return latest.getClientSessionContext();
  }
}
