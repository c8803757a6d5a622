package org.zkfc.rig;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.Gson;
import com.google.gson.JsonElement;
import com.google.gson.JsonParser;
import com.sun.security.auth.module.UnixSystem;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;

/** Headless Chromium, through ChromeDriver. Both end with the rig. */
public final class Browser {
  /** The texts whose contrast, by WCAG's formula, is below 4.5. A canvas mixes the colours. */
  private static final String FAINT_TEXTS =
      """
      (() => {
        const pen = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
        const luminance = (layers) => {
          layers.forEach((colour) => { pen.fillStyle = colour; pen.fillRect(0, 0, 1, 1); });
          const [r, g, b] = [...pen.getImageData(0, 0, 1, 1).data].map((byte) => byte / 255)
            .map((c) => (c <= 0.04045 ? c / 12.92 : ((c + 0.055) / 1.055) ** 2.4));
          return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
        };
        const styles = (box) => (box ? [...styles(box.parentElement), getComputedStyle(box)] : []);
        return [...document.querySelectorAll("body *")]
          .filter((box) => [...box.childNodes].some((n) => n instanceof Text && n.data.trim()))
          .filter((box) => {
            const all = styles(box);
            const ground = ["white", ...all.map((style) => style.backgroundColor)];
            const ratio = luminance([...ground, all.at(-1).color]) / luminance(ground);
            return Math.max(ratio, 1 / ratio) < 4.5 || all.some((style) => style.opacity < 1);
          })
          .map((box) => box.textContent);
      })()
      """;

  private final HttpClient http =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private final Rig rig;
  private final Child driver;
  private String session;

  public Browser(Rig rig) throws IOException, InterruptedException {
    this.rig = rig;
    Path chromium = Programs.assumeInstalled("chromium", "chromium");
    Path program = Programs.assumeInstalled("chromedriver", "chromium-driver");
    int port = Ports.free();
    driver = rig.start("chromedriver", Command.of(program, "--port=" + port));
    Await.until("ChromeDriver", () -> Ports.isOpen(port));
    List<String> flags =
        new ArrayList<>(
            List.of(
                "--headless",
                "--disable-gpu",
                "--disable-quic",
                "--disable-dev-shm-usage",
                "--disable-background-networking",
                "--disable-component-update",
                "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE " + Ports.HOST,
                "--hide-scrollbars",
                // It exits when the pipe closes, so it cannot outlive the driver.
                "--remote-debugging-pipe",
                "--user-data-dir=" + rig.dir().resolve("profile")));
    if (new UnixSystem().getUid() == 0) {
      flags.add("--no-sandbox");
    }
    Map<String, Object> wanted =
        Map.of(
            "goog:chromeOptions", Map.of("binary", chromium.toString(), "args", flags),
            "goog:loggingPrefs", Map.of("browser", "SEVERE"));
    session = "http://" + Ports.HOST + ":" + port + "/session";
    JsonElement made = post("", Map.of("capabilities", Map.of("alwaysMatch", wanted)));
    session += "/" + made.getAsJsonObject().get("sessionId").getAsString();
  }

  public void open(Member member) throws IOException, InterruptedException {
    post("/url", Map.of("url", "http://" + member.statusAddress() + "/"));
  }

  /** For a rig that goes on to other tests. */
  public void quit() throws InterruptedException {
    driver.kill();
  }

  public JsonElement evaluate(String expression) throws IOException, InterruptedException {
    return post("/execute/sync", Map.of("script", "return " + expression, "args", List.of()));
  }

  /** Waits until the first element that matches shows all these words. */
  public void awaitText(String selector, String... words) {
    String text = "document.querySelector('" + selector + "')?.textContent ?? ''";
    Await.await(selector)
        .untilAsserted(() -> assertThat(evaluate(text).getAsString()).contains(words));
  }

  /** The console's errors since the last call, which include breaches of the page's policy. */
  public List<JsonElement> errors() throws IOException, InterruptedException {
    return post("/se/log", Map.of("type", "browser")).getAsJsonArray().asList();
  }

  /** Checks the page as it is now on a desktop and a phone, light and dark, and keeps pictures. */
  public void assertLegible(String name) throws IOException, InterruptedException {
    for (int width : List.of(360, 900)) {
      for (String scheme : List.of("dark", "light")) {
        emulate(width, width < 500 ? 1300 : 780, scheme);
        assertThat(evaluate(FAINT_TEXTS).getAsJsonArray()).as("faint in %s", scheme).isEmpty();
        assertThat(evaluate("document.documentElement.scrollWidth").getAsInt()).isEqualTo(width);
        screenshot(name + "-" + width + "-" + scheme);
      }
    }
  }

  public void emulate(int width, int height, String colourScheme)
      throws IOException, InterruptedException {
    devTools(
        "Emulation.setDeviceMetricsOverride",
        Map.of("width", width, "height", height, "deviceScaleFactor", 1, "mobile", false));
    devTools(
        "Emulation.setEmulatedMedia",
        Map.of("features", List.of(Map.of("name", "prefers-color-scheme", "value", colourScheme))));
  }

  /** Leaves a picture in the rig's folder, for people to look at. */
  private void screenshot(String name) throws IOException, InterruptedException {
    String png =
        devTools("Page.captureScreenshot", Map.of()).getAsJsonObject().get("data").getAsString();
    Files.write(rig.dir().resolve(name + ".png"), Base64.getDecoder().decode(png));
  }

  private JsonElement devTools(String command, Map<String, Object> parameters)
      throws IOException, InterruptedException {
    return post("/goog/cdp/execute", Map.of("cmd", command, "params", parameters));
  }

  private JsonElement post(String path, Object body) throws IOException, InterruptedException {
    HttpRequest request =
        HttpRequest.newBuilder(URI.create(session + path))
            .timeout(Duration.ofMinutes(2))
            .POST(BodyPublishers.ofString(new Gson().toJson(body)))
            .build();
    var reply = http.send(request, BodyHandlers.ofString());
    assertThat(reply.statusCode()).as(reply.body()).isEqualTo(200);
    return JsonParser.parseString(reply.body()).getAsJsonObject().get("value");
  }
}
