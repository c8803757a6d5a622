package org.zkfc.config;

import java.util.List;
import java.util.stream.Stream;
import org.zkfc.address.Cidr;
import org.zkfc.address.FloatingIp;
import org.zkfc.address.FloatingService;

/** Reads {@code floating-ip}, and gives it to the members. */
final class FloatingIpKeys {
  static final List<String> ALL = List.of(Cidr.KEY, Cidr.INTERFACE_KEY);

  private FloatingIpKeys() {}

  static List<Member> addTo(List<Member> members, Settings settings) {
    Setting address = settings.find(Cidr.KEY).orElse(null);
    Setting device = settings.find(Cidr.INTERFACE_KEY).orElse(null);
    if (address == null) {
      if (device != null) {
        throw device.wrong("this has no effect without floating-ip. Add that, or remove this.");
      }
      return members;
    }
    Cidr cidr = address.as(Cidr::parse);
    String name = device == null ? null : device.as(FloatingIpKeys::interfaceName);
    List<String> hosts =
        members.stream()
            .flatMap(m -> Stream.of(m.controller(), m.bind(), m.service().address()))
            .map(each -> each.getHostString())
            .distinct()
            .toList();
    return members.stream()
        .map(m -> m.with(new FloatingService(m.ownService(), new FloatingIp(cidr, name, hosts))))
        .toList();
  }

  private static String interfaceName(String text) {
    if (!text.matches("[^\\s/:]{1,15}")) {
      throw new IllegalArgumentException(
          "this cannot be the name of an interface. Give one that ip link shows, such as eth0.");
    }
    return text;
  }
}
