package org.zkfc.bench;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.zkfc.rig.Command;

/** Draws {@code docs/performance.svg} from the figures that the benchmarks last saved. */
public final class Chart {
  private static final List<String> BENCHMARKS =
      List.of("core", "hdfs", "redis", "spark", "postgresql");
  private static final List<String> DECADES =
      List.of("1 ms", "10 ms", "100 ms", "1 s", "10 s", "100 s");
  private static final int LEFT = 190;
  private static final int DECADE = 110;
  private static final int WIDTH = LEFT + DECADE * (DECADES.size() - 1) + 80;
  private static final int ROW = 20;
  private static final int TOP = 56;

  record Bar(String fault, String controller, double median, double p95) {
    static Bar parse(String line) {
      String[] cells = line.split("\t", 4);
      return new Bar(
          cells[0], cells[1], Double.parseDouble(cells[2]), Double.parseDouble(cells[3]));
    }

    String line() {
      return fault + "\t" + controller + "\t" + median + "\t" + p95;
    }
  }

  private final StringBuilder rows = new StringBuilder();
  private int y = TOP;

  private Chart() {}

  public static void main(String[] args) throws IOException {
    Map<String, List<Bar>> faults = new LinkedHashMap<>();
    for (String benchmark : BENCHMARKS) {
      Path saved = Report.FOLDER.resolve(benchmark + ".tsv");
      if (!Files.exists(saved)) {
        System.err.println(saved + " is missing. Run test/bench " + benchmark + " first.");
        System.exit(2);
      }
      for (String line : Files.readAllLines(saved)) {
        Bar bar = Bar.parse(line);
        faults.computeIfAbsent(bar.fault(), fault -> new ArrayList<>()).add(bar);
      }
    }
    Chart chart = new Chart();
    faults.forEach(chart::draw);
    Files.writeString(Command.home().resolve("docs/performance.svg"), chart.svg());
  }

  private void draw(String fault, List<Bar> bars) {
    y += ROW + 6;
    rows.append(format("<text x='12' y='%d' font-weight='bold'>%s</text>", y, fault));
    for (Bar bar : bars) {
      y += ROW;
      double end = x(bar.median());
      double worst = x(bar.p95());
      String colour = bar.controller().startsWith("zkfc") ? "#0b6bcb" : "#a8b0ba";
      rows.append(format("<text x='24' y='%d'>%s</text>", y, bar.controller()))
          .append(
              format(
                  "<path d='M%d %dH%.1f' stroke='%s' stroke-width='14'/>",
                  LEFT, y - 4, end, colour))
          .append(
              format(
                  "<path d='M%.1f %dH%.1fv-4v8' fill='none' stroke='#1f2328'/>", end, y - 4, worst))
          .append(format("<text x='%.1f' y='%d'>%s</text>", worst + 6, y, label(bar.median())));
    }
  }

  private String svg() {
    StringBuilder grid = new StringBuilder();
    for (int i = 0; i < DECADES.size(); i++) {
      int x = LEFT + i * DECADE;
      grid.append(format("<path d='M%d %dV%d' stroke='#e1e4e8'/>", x, TOP + 6, y + 10))
          .append(
              format("<text x='%d' y='%d' text-anchor='middle'>%s</text>", x, TOP, DECADES.get(i)));
    }
    return format(
        """
        <svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' font-family='sans-serif' font-size='13' fill='#1f2328'>
        <rect width='100%%' height='100%%' fill='white'/>
        <text x='12' y='24' font-size='15'>From the fault to the takeover. Bars are medians, whiskers reach p95, and the scale is logarithmic.</text>
        %s%s</svg>""",
        WIDTH, y + ROW, grid, rows);
  }

  private static double x(double millis) {
    return LEFT + DECADE * Math.log10(Math.max(1, millis));
  }

  private static String label(double millis) {
    return millis < 1000
        ? String.format(Locale.ROOT, "%.0f ms", millis)
        : String.format(Locale.ROOT, "%.1f s", millis / 1000);
  }

  private static String format(String template, Object... values) {
    return String.format(Locale.ROOT, template + "%n", values);
  }
}
