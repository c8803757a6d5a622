package org.zkfc.config;

import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Puts environment variables into a value. What one holds is not searched for more. */
final class Variables {
  private static final Pattern REFERENCE = Pattern.compile("\\$\\{env:(?:([A-Za-z_]\\w*+)})?");

  private Variables() {}

  static Setting expand(Setting setting, Map<String, String> environment) {
    String value =
        REFERENCE
            .matcher(setting.value())
            .replaceAll(
                found -> Matcher.quoteReplacement(lookUp(found.group(1), setting, environment)));
    return new Setting(setting.file(), setting.line(), setting.key(), value, setting.secret());
  }

  private static String lookUp(@Nullable String name, Setting in, Map<String, String> environment) {
    if (name == null) {
      throw in.hidden()
          .wrong("write a variable as ${env:NAME}, in letters, digits and '_', with no default.");
    }
    // A secret that was made from a file often ends in a line break.
    String value = PropertiesSyntax.trim(environment.getOrDefault(name, ""));
    if (value.isEmpty()) {
      throw in.hidden()
          .wrong(
              "the environment variable %s is %s. Set it, for zkfc and for haadmin."
                  .formatted(name, environment.containsKey(name) ? "empty" : "not set"));
    }
    if (value.indexOf('\uFFFD') >= 0) {
      throw in.hidden()
          .wrong("the environment variable " + name + " is not UTF-8. Set LC_ALL=C.UTF-8.");
    }
    return value;
  }
}
