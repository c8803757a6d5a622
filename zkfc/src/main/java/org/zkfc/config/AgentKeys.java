package org.zkfc.config;

import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.zkfc.fencing.AgentOptions;

/** Reads the options of {@code agent(PROGRAM)}. No message shows a value. */
final class AgentKeys {
  private static final Pattern SECRET_NAME = Pattern.compile("(?i)pass|secret|token|key|community");

  private AgentKeys() {}

  /** Whether the file's syntax must be as strict with it as with any other secret. */
  static boolean isSecret(String key) {
    Matcher option = CommonKeys.AGENT_OPTION.matcher(key);
    return option.matches() && SECRET_NAME.matcher(option.group(2)).find();
  }

  /**
   * @param methods the lines {@code fencing.N}
   * @param fences false for a command, which never runs the agent and may lack its secrets' files
   */
  static AgentOptions read(Settings settings, List<Setting> methods, boolean fences) {
    Setting agent =
        methods.stream()
            .filter(method -> CommonKeys.AGENT_METHOD.matcher(method.value()).lookingAt())
            .findFirst()
            .orElse(null);
    List<String> members = MemberKeys.listed(settings);
    AgentOptions options = new AgentOptions();
    for (Setting setting : settings.all()) {
      Matcher key = CommonKeys.AGENT_OPTION.matcher(setting.key());
      if (!key.matches()) {
        continue;
      }
      Setting option = settings.given(setting.key()).hidden();
      String member = key.group(1);
      if (agent == null) {
        throw option.wrong(
            "this has no effect without a fence agent. Add a line like: fencing.2 ="
                + " agent(fence_ipmilan)");
      }
      if (member != null) {
        MemberKeys.requireListed(member, members, option);
      }
      String value = fences ? settings.content(option) : option.value();
      try {
        options.put(member, key.group(2), value);
      } catch (IllegalArgumentException e) {
        throw option.wrong(String.valueOf(e.getMessage()));
      }
    }
    if (agent != null) {
      try {
        options.requireDistinct(members);
      } catch (IllegalArgumentException e) {
        throw agent.hidden().wrong(String.valueOf(e.getMessage()));
      }
    }
    return options;
  }
}
