package org.zkfc.postgresql;

import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.ConnectException;
import java.net.InetSocketAddress;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.jspecify.annotations.Nullable;
import org.zkfc.health.LockedOutException;
import org.zkfc.health.ServiceRefusedException;
import org.zkfc.plumbing.HostAndPort;

/** One connection. No statement is ever cancelled: past its deadline the socket is closed. */
final class Session implements AutoCloseable {
  /** What a connection counts against, and which lines of {@code pg_hba.conf} admit it. */
  enum Kind {
    ORDINARY(null),
    /**
     * Takes SQL too, but is a WAL sender, so it gets in when {@code max_connections} is reached.
     */
    RESERVED("database"),
    /** As a standby's. */
    PHYSICAL("true");

    private final @Nullable String replication;

    Kind(@Nullable String replication) {
      this.replication = replication;
    }
  }

  /** The server is starting, recovering or stopping. */
  static final class NotOpenException extends IOException {
    private static final long serialVersionUID = 1;

    NotOpenException(String message) {
      super(message);
    }
  }

  static final String APPLICATION = "zkfc";

  /**
   * Whatever the role's or the database's settings are. With no keepalives, the session of a host
   * that has died would hold a WAL sender for hours.
   */
  private static final String OPTIONS =
      "-c statement_timeout=0 -c lock_timeout=0 -c idle_session_timeout=0 -c search_path=pg_catalog"
          + " -c standard_conforming_strings=on -c default_transaction_read_only=off"
          + " -c default_transaction_isolation=read\\ committed -c jit=off"
          + " -c tcp_keepalives_idle=5 -c tcp_keepalives_interval=2 -c tcp_keepalives_count=5";

  private final Connection connection;
  private final Thread opener = Thread.currentThread();

  private Session(Connection connection) {
    this.connection = connection;
  }

  static Session open(InetSocketAddress address, Options options, Kind kind, Deadline deadline)
      throws IOException {
    int millis = deadline.millisLeft();
    Properties login = new Properties();
    login.putAll(options.tls());
    login.put("user", options.user());
    login.put("password", requireNonNullElse(options.password(), ""));
    login.put("ApplicationName", APPLICATION);
    login.put("options", OPTIONS);
    login.put("assumeMinServerVersion", "10");
    login.put("preferQueryMode", "simple");
    login.put("gssEncMode", "disable");
    login.put("loginTimeout", Double.toString(millis / 1000.0));
    // These end the driver's own thread, which outlives the login's timeout.
    login.put("connectTimeout", Integer.toString(millis / 1000 + 1));
    login.put("socketTimeout", Integer.toString(millis / 1000 + 1));
    if (kind.replication != null) {
      login.put("replication", kind.replication);
    }
    String url =
        "jdbc:postgresql://"
            + HostAndPort.text(address.getHostString(), address.getPort())
            + "/postgres";
    try {
      return new Session(DriverManager.getConnection(url, login));
    } catch (SQLException e) {
      throw deadline.passed() ? deadline.missed("a connection") : translate(e);
    } catch (RuntimeException e) {
      if (Thread.currentThread().isInterrupted()) {
        throw new InterruptedIOException("cancelled while connecting");
      }
      throw e;
    }
  }

  static String quote(String text) {
    return "'" + text.replace("'", "''") + "'";
  }

  List<Row> rows(String sql, Deadline deadline) throws IOException {
    try (Statement statement = connection.createStatement()) {
      connection.setNetworkTimeout(Runnable::run, deadline.millisLeft());
      statement.setEscapeProcessing(false);
      List<Row> rows = new ArrayList<>();
      if (statement.execute(sql)) {
        ResultSet result = statement.getResultSet();
        while (result.next()) {
          Map<String, String> columns = new HashMap<>();
          for (int i = result.getMetaData().getColumnCount(); i > 0; i--) {
            columns.put(
                result.getMetaData().getColumnLabel(i),
                requireNonNullElse(result.getString(i), ""));
          }
          rows.add(new Row(columns));
        }
      }
      return rows;
    } catch (SQLException e) {
      throw deadline.passed() ? deadline.missed("an answer") : translate(e);
    }
  }

  Row row(String sql, Deadline deadline) throws IOException {
    List<Row> rows = rows(sql, deadline);
    if (rows.size() != 1) {
      throw new ServiceRefusedException(rows.size() + " rows came in answer to " + sql);
    }
    return rows.get(0);
  }

  private static IOException translate(SQLException e) {
    String state = requireNonNullElse(e.getSQLState(), "08");
    String message = String.valueOf(e.getMessage()).lines().findFirst().orElse("");
    if (e.getCause() instanceof ConnectException refused) {
      return refused;
    }
    if (state.equals("57P03")) {
      return new NotOpenException(message);
    }
    if (state.equals("28P01")) {
      return new LockedOutException(
          message + "; correct service.password on every host, and run haadmin -reload");
    }
    // The driver's own words for this ask for a bug report.
    if (state.equals("99999") && e.getCause() != null) {
      return new IOException(e.getCause().toString(), e);
    }
    // Too many clients; no line in pg_hba.conf; no password at all.
    if (state.equals("53300") || state.startsWith("28") || state.equals("08004")) {
      return new LockedOutException(message);
    }
    // The connection broke, or the server ended it.
    return state.startsWith("08") || state.startsWith("57P") || state.equals("40001")
        ? new IOException(message, e)
        : new ServiceRefusedException(message, e);
  }

  /** From any thread. A statement under way fails at once. */
  @Override
  public void close() {
    try {
      if (Thread.currentThread() == opener) {
        connection.close();
      } else {
        connection.abort(Runnable::run);
      }
    } catch (SQLException alreadyBroken) {
      // There is nothing left to release.
    }
  }
}
