package pacer;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** The {@code spark.pacer.*} settings. A key's case, and any dots, dashes or underscores in it, do not matter. */
final class Settings {
  static final String PREFIX = "spark.pacer.";
  /** What stands in Spark's settings for a token. */
  static final String HIDDEN = "(hidden)";

  private static final List<String> PLAIN =
      Arrays.asList("url", "caCert", "deadline", "job", "input", "minExecutors", "maxExecutors", "mode",
          "pipeline", "pipelineRun", "graph");

  final String url;
  final String token;
  final String caCert;
  final String deadline;
  final String job;
  final String input;
  final String pipeline;
  final String pipelineRun;
  final String graph;
  final Integer minExecutors;
  final Integer maxExecutors;
  final boolean watch;
  /** Whether {@code pacer run --attach} wraps this job. */
  final boolean wrapped;
  /** What is wrong, each with its remedy. Any of them may hide a limit, so that the job must not be steered. */
  final List<String> mistakes = new ArrayList<>();
  /** The keys whose values are tokens, or may be. */
  final List<String> secretKeys = new ArrayList<>();

  private final Map<String, String> values = new HashMap<>();

  Settings(Conf conf, Map<String, String> environment) {
    conf.all.forEach(this::read);
    // A token goes only to the address that it was given with.
    wrapped = value("run.url") != null;
    String group = wrapped ? "run." : "";
    url = value(group + "url");
    caCert = value(group + "caCert");
    String given = value(group + "token");
    token = given != null ? given : environment.getOrDefault(wrapped ? "PACER_RUN_TOKEN" : "PACER_TOKEN", "").trim();
    deadline = value("deadline");
    job = value("job");
    input = value("input");
    pipeline = value("pipeline");
    pipelineRun = value("pipelineRun");
    graph = value("graph");
    minExecutors = count("minExecutors", 0);
    maxExecutors = count("maxExecutors", 1);
    if (minExecutors != null && maxExecutors != null && minExecutors > maxExecutors) {
      mistake(PREFIX + "minExecutors is " + minExecutors + ", above maxExecutors (" + maxExecutors + ")",
          "lower the one or raise the other");
    }
    String mode = value("mode");
    watch = "watch".equalsIgnoreCase(mode);
    if (mode != null && !watch && !mode.equalsIgnoreCase("steer")) {
      mistake(PREFIX + "mode is '" + mode + "'", "write steer or watch");
    }
  }

  /** The full key of a part of the address, for a message. */
  String keyOf(String name) {
    return PREFIX + (wrapped ? "run." : "") + name;
  }

  private void read(String key, String value) {
    if (!key.toLowerCase(Locale.ROOT).startsWith(PREFIX)) return;
    String spelled = key.substring(PREFIX.length());
    String name = folded(spelled);
    boolean isToken = name.equals("token") || name.equals("runtoken");
    // Those under run. are pacer's own, and a newer one may set more.
    boolean isKnown = isToken || spelled.startsWith("run.") || PLAIN.stream().anyMatch(n -> folded(n).equals(name));
    if (isToken || !isKnown) secretKeys.add(key);
    if (!isKnown) mistake(key + " is no setting of pacer's", "write one of token, " + String.join(", ", PLAIN));
    String text = value.trim();
    if (text.isEmpty() || text.equals(HIDDEN)) return;
    String earlier = values.put(name, text);
    if (isKnown && earlier != null && !earlier.equals(text)) {
      mistake(key + " is set twice, in two spellings", "remove one");
    }
  }

  private String value(String name) {
    return values.get(folded(name));
  }

  private Integer count(String name, int least) {
    String text = value(name);
    if (text == null) return null;
    if (text.matches("\\d{1,9}") && Integer.parseInt(text) >= least) return Integer.valueOf(text);
    mistake(PREFIX + name + " is '" + text + "'", "write a whole number, " + least + " or more");
    return null;
  }

  private void mistake(String cause, String remedy) {
    mistakes.add(new Problem(cause, remedy).getMessage());
  }

  private static String folded(String name) {
    return name.toLowerCase(Locale.ROOT).replaceAll("[._-]", "");
  }
}
