package org.zkfc.elector.state;

import java.util.ArrayList;
import java.util.List;

/** The paths of one cluster's znodes, under {@code base}, which is {@code PARENT/CLUSTER}. */
public record Layout(String base) {
  public String lock() {
    return base + "/ActiveStandbyElectorLock";
  }

  public String breadcrumb() {
    return base + "/ActiveBreadCrumb";
  }

  public String term() {
    return base + "/term";
  }

  public String members() {
    return base + "/members";
  }

  public String member(String id) {
    return members() + "/" + id;
  }

  /** It exists only within a transaction of that member's. */
  public String scratch(String id) {
    return base + "/scratch-" + id;
  }

  public String control() {
    return base + "/control";
  }

  public String order() {
    return control() + "/failover";
  }

  public String reload() {
    return base + "/reload";
  }

  public String history() {
    return base + "/history";
  }

  /** The base and every znode above it but the root, outermost first. */
  public List<String> lineage() {
    List<String> paths = new ArrayList<>();
    for (int slash = base.indexOf('/', 1); slash > 0; slash = base.indexOf('/', slash + 1)) {
      paths.add(base.substring(0, slash));
    }
    paths.add(base);
    return paths;
  }
}
