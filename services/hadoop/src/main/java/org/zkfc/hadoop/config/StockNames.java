package org.zkfc.hadoop.config;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.thirdparty.protobuf.ByteString;
import org.apache.hadoop.thirdparty.protobuf.UnknownFieldSet;
import org.apache.hadoop.thirdparty.protobuf.UnknownFieldSet.Field;
import org.jspecify.annotations.Nullable;
import org.zkfc.elector.state.NodeNames;

/**
 * The bytes that stock Hadoop puts in the lock and the breadcrumb: HDFS's {@code ActiveNodeInfo},
 * of which YARN's {@code ActiveRMInfoProto} is the first two fields. A stock controller compares
 * them byte for byte, so nothing may be added.
 */
final class StockNames implements NodeNames {
  private static final int CLUSTER = 1;
  private static final int ID = 2;
  private static final int HOST = 3;
  private static final int PORT = 4;
  private static final int CONTROLLER_PORT = 5;

  private final String cluster;
  private final Map<String, UnknownFieldSet> known = new HashMap<>();

  StockNames(String cluster, List<Node> nodes) {
    this.cluster = cluster;
    for (Node node : nodes) {
      UnknownFieldSet.Builder fields = naming(node.id());
      InetSocketAddress controller = node.controller();
      if (controller != null) {
        fields
            .addField(HOST, text(Node.resolve(node.address()).getHostName()))
            .addField(PORT, number(node.address().getPort()))
            .addField(CONTROLLER_PORT, number(controller.getPort()));
      }
      known.put(node.id(), fields.build());
    }
  }

  private UnknownFieldSet.Builder naming(String id) {
    return UnknownFieldSet.newBuilder().addField(CLUSTER, text(cluster)).addField(ID, text(id));
  }

  private static Field text(String value) {
    return Field.newBuilder().addLengthDelimited(ByteString.copyFromUtf8(value)).build();
  }

  private static Field number(int value) {
    return Field.newBuilder().addVarint(value).build();
  }

  /** A member that has left the configuration can still be a suspect; it has no address. */
  @Override
  public byte[] encode(String member) {
    UnknownFieldSet fields = known.get(member);
    return (fields != null ? fields : naming(member).build()).toByteArray();
  }

  @Override
  public @Nullable String decode(byte[] data) {
    try {
      UnknownFieldSet fields = UnknownFieldSet.parseFrom(data);
      return cluster.equals(textOf(fields, CLUSTER)) ? textOf(fields, ID) : null;
    } catch (IOException notProtobuf) {
      return null;
    }
  }

  private static @Nullable String textOf(UnknownFieldSet fields, int number) {
    List<ByteString> values = fields.getField(number).getLengthDelimitedList();
    return values.size() == 1 && !values.get(0).isEmpty() ? values.get(0).toStringUtf8() : null;
  }

  @Override
  public boolean sharedWithStock() {
    return true;
  }
}
