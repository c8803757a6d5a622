package org.zkfc.faults.postgresql;

import java.io.IOException;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.zkfc.faults.Network.Node;

/**
 * A connection that is made when it is needed. It gives up on a slow statement by hanging up, since
 * a commit that is cancelled reports success.
 */
final class Session implements AutoCloseable {
  static final String READ_ONLY = "25006";
  static final String TOO_MANY_CLIENTS = "53300";

  private final String url;
  private final String user;
  private Connection connection;

  /** Each user's password is its name. A deposed primary is not let off by being made read-only. */
  Session(Node host, String user, Duration timeout) {
    this.user = user;
    url =
        "jdbc:postgresql://%s/postgres?sslmode=disable&preferQueryMode=simple&connectTimeout=%d&socketTimeout=%2$d&options=%s"
            .formatted(
                host.address(), timeout.toSeconds(), "-c%20default_transaction_read_only=off");
  }

  static boolean failedWith(IOException failure, String code) {
    return failure.getCause() instanceof SQLException cause && code.equals(cause.getSQLState());
  }

  /** The rows of the last statement that gives any. */
  List<List<String>> rows(String statements) throws IOException {
    try {
      if (connection == null) {
        connection = DriverManager.getConnection(url, user, user);
      }
      try (Statement statement = connection.createStatement()) {
        List<List<String>> rows = List.of();
        for (boolean hasRows = statement.execute(statements);
            hasRows || statement.getUpdateCount() != -1;
            hasRows = statement.getMoreResults()) {
          rows = hasRows ? read(statement.getResultSet()) : rows;
        }
        return rows;
      }
    } catch (SQLException e) {
      if (!READ_ONLY.equals(e.getSQLState())) {
        close();
      }
      throw new IOException(e.getMessage(), e);
    }
  }

  private static List<List<String>> read(ResultSet result) throws SQLException {
    List<List<String>> rows = new ArrayList<>();
    while (result.next()) {
      List<String> row = new ArrayList<>();
      for (int column = 1; column <= result.getMetaData().getColumnCount(); column++) {
        row.add(result.getString(column));
      }
      rows.add(row);
    }
    return rows;
  }

  @Override
  public void close() {
    try {
      if (connection != null) {
        connection.close();
      }
    } catch (SQLException alreadyBroken) {
      // Nothing is left to free.
    } finally {
      connection = null;
    }
  }
}
