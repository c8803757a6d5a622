package org.zkfc.address;

import java.io.IOException;
import java.math.BigInteger;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InterfaceAddress;
import java.net.NetworkInterface;
import java.net.UnknownHostException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The value of {@code floating-ip}. */
public record Cidr(InetAddress address, int prefix) {
  public static final String KEY = "floating-ip";
  public static final String INTERFACE_KEY = "floating-ip.interface";

  private static final String OCTET = "(?:25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)";
  private static final Pattern FORM =
      Pattern.compile(
          "(?:((?:%s\\.){3}%1$s)|([\\p{XDigit}:]*:[\\p{XDigit}:]*))/(\\d{1,3})".formatted(OCTET));
  private static final String FIX =
      " Write ADDRESS/PREFIX, such as 192.0.2.10/24 or 2001:db8::10/64.";

  /**
   * Looks up no name.
   *
   * @throws IllegalArgumentException with the cause and the fix
   */
  public static Cidr parse(String text) {
    Matcher parts = FORM.matcher(text);
    if (!parts.matches()) {
      throw new IllegalArgumentException("this is not a numeric address with its prefix." + FIX);
    }
    InetAddress address;
    try {
      address =
          InetAddress.getByName(
              parts.group(1) != null ? parts.group(1) : "[" + parts.group(2) + "]");
    } catch (UnknownHostException e) {
      throw new IllegalArgumentException("this is not an IPv6 address." + FIX, e);
    }
    Cidr cidr = new Cidr(address, Integer.parseInt(parts.group(3)));
    if (cidr.prefix < 1 || cidr.prefix > cidr.bits()) {
      throw new IllegalArgumentException("the prefix must be from 1 to " + cidr.bits() + "." + FIX);
    }
    if (address.isAnyLocalAddress()
        || address.isLoopbackAddress()
        || address.isMulticastAddress()
        || (cidr.isIpv6() && address.isLinkLocalAddress())
        || cidr.isEndOfSubnet()) {
      throw new IllegalArgumentException(
          "this address cannot move between hosts. Give a free one of the members' subnet.");
    }
    return cidr;
  }

  /** IPv4 keeps the first for the subnet itself, and the last for broadcasts. */
  private boolean isEndOfSubnet() {
    BigInteger size = BigInteger.ONE.shiftLeft(bits() - prefix);
    BigInteger host = number(address).mod(size);
    return !isIpv6()
        && prefix < 31
        && (host.signum() == 0 || host.add(BigInteger.ONE).equals(size));
  }

  boolean isIpv6() {
    return address instanceof Inet6Address;
  }

  int bits() {
    return isIpv6() ? 128 : 32;
  }

  /** With no prefix. */
  String host() {
    return text(address);
  }

  static String text(InetAddress address) {
    return address.getHostAddress().replaceFirst("(?:^|:)0(?::0)+(?::|$)", "::");
  }

  /** Whether an interface of this host has it now. */
  boolean isHere() throws IOException {
    return NetworkInterface.getByInetAddress(address) != null;
  }

  /** Whether this is another address, whose subnet holds this one. */
  boolean isBeside(InterfaceAddress other) {
    int hostBits = bits() - other.getNetworkPrefixLength();
    return other.getAddress().getClass() == address.getClass()
        && !other.getAddress().equals(address)
        && number(other.getAddress()).xor(number(address)).bitLength() <= hostBits;
  }

  private static BigInteger number(InetAddress address) {
    return new BigInteger(1, address.getAddress());
  }

  @Override
  public String toString() {
    return host() + "/" + prefix;
  }
}
