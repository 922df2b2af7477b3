package pacer;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.List;

/** What pacer says to a call that it takes. See docs/plugin-link.md. */
final class Answer {
  final long next;
  final String run;
  final long term;
  final boolean steer;
  final Integer executors;
  final Integer safeExecutors;
  final List<String> retire = new ArrayList<>();
  final JsonNode notices;
  final long pauseMs;

  Answer(JsonNode json) {
    next = json.path("next").asLong();
    run = json.path("run").asText();
    term = json.path("term").asLong();
    steer = json.path("steer").asBoolean();
    executors = count(json.path("executors"));
    safeExecutors = count(json.path("safe_executors"));
    for (JsonNode id : json.path("retire")) retire.add(id.asText());
    notices = json.path("notices");
    // A longer pause would look like a lost link.
    pauseMs = Math.max(20, Math.min(json.path("pause_ms").asLong(1000), 10_000));
  }

  static boolean isOne(JsonNode json) {
    return json.path("next").isIntegralNumber() && json.path("steer").isBoolean();
  }

  private static Integer count(JsonNode number) {
    return number.isNumber() ? Integer.valueOf((int) number.asDouble()) : null;
  }
}
