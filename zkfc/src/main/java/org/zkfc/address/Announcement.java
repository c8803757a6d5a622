package org.zkfc.address;

import java.math.BigInteger;
import java.util.HexFormat;
import java.util.List;

/**
 * The frame that makes neighbours and switches send here: a gratuitous ARP request (RFC 5227), or
 * an unsolicited neighbour advertisement (RFC 4861). Java has no raw sockets, and no common tool
 * sends both, so Perl, which every Debian has, puts it on the wire.
 */
final class Announcement {
  private static final HexFormat HEX = HexFormat.of();
  private static final String ALL_NODES = "ff020000000000000000000000000001";

  /** AF_PACKET is 17, and SOCK_RAW 3. With no interface it only opens the socket. */
  private static final String SEND =
      "socket(S, 17, 3, 0) or die qq($!\\n); exit unless $ARGV[0]; $frame = pack('H*', $ARGV[1]);"
          + " send(S, $frame, 0, pack('S a2 i x12', 17, substr($frame, 12, 2), $ARGV[0]))"
          + " or die qq($!\\n)";

  private Announcement() {}

  static List<String> trial(Cidr cidr) {
    return command(cidr, 0, new byte[6]);
  }

  static List<String> command(Cidr cidr, int interfaceIndex, byte[] mac) {
    return List.of("perl", "-e", SEND, Integer.toString(interfaceIndex), frame(cidr, mac));
  }

  private static String frame(Cidr cidr, byte[] hardwareAddress) {
    String mac = HEX.formatHex(hardwareAddress);
    String ip = HEX.formatHex(cidr.address().getAddress());
    if (!cidr.isIpv6()) {
      // Ethernet and IPv4, their sizes, and "request"; then the sender, and the target.
      return "ffffffffffff" + mac + "0806" + "0001080006040001" + mac + ip + "000000000000" + ip;
    }
    // The flag "override", the target, and the option that gives its link-layer address.
    String body = "20000000" + ip + "0201" + mac;
    String pseudoHeader = ip + ALL_NODES + "00000020" + "0000003a";
    // 32 bytes of ICMPv6, with the hop limit of 255 that shows it to be from this link.
    String header = "6000000000203aff" + ip + ALL_NODES;
    String checksum = checksum(pseudoHeader + "8800" + body);
    return "333300000001" + mac + "86dd" + header + "8800" + checksum + body;
  }

  /** The ones' complement sum of 16-bit words is their whole, modulo 0xffff. */
  private static String checksum(String hex) {
    return HEX.toHexDigits(
        new BigInteger(hex, 16).negate().mod(BigInteger.valueOf(0xffff)).shortValue());
  }
}
