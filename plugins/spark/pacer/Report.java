package pacer;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.time.ZoneId;

/** The body of a call: a line on how the driver stands, and then events. See docs/plugin-link.md. */
final class Report {
  private final ObjectNode standing = JsonNodeFactory.instance.objectNode();

  Report(Conf conf, Settings settings, Limits limits, boolean canDrain, String ui) {
    standing.put("protocol", 1);
    standing.put("submitted_ms", Submission.earliestMs(conf));
    standing.put("app_name", conf.text("spark.app.name", ""));
    putIfSet("job", settings.job);
    putIfSet("deadline", settings.deadline);
    putIfSet("input", settings.input);
    putIfSet("pipeline", settings.pipeline);
    putIfSet("pipeline_run", settings.pipelineRun);
    putIfSet("graph", settings.graph);
    putIfSet("ui", ui);
    standing.put("zone", ZoneId.systemDefault().getId());
    standing.put("mode", "steer");
    standing.put("manager", Manager.of(conf).label());
    standing.put("in_pod", conf.isOn(Submission.IN_DRIVER_POD));
    if (limits.min != null) standing.put("min_executors", limits.min);
    if (limits.max != null) standing.put("max_executors", limits.max);
    if (limits.own != null) standing.put("own_executors", limits.own);
    putShape("executor", Shape.ofExecutor(conf));
    putShape("driver", Shape.ofDriver(conf));
    standing.put("task_cpus", conf.count("spark.task.cpus", 1));
    standing.put("can_drain", canDrain);
  }

  /** With no reason, the user or pacer chose it. */
  synchronized void watch(String why) {
    standing.put("mode", "watch");
    putIfSet("why_watching", why);
  }

  synchronized byte[] body(EventQueue.Batch batch, long heard, long term) throws IOException {
    standing.put("first", batch.first);
    standing.put("now_ms", System.currentTimeMillis());
    standing.put("dropped", batch.dropped);
    standing.put("heard", heard);
    if (term > 0) standing.put("term", term);
    standing.put("more", batch.hasMore);
    standing.put("ended", batch.isLast);
    byte[] head = Json.MAPPER.writeValueAsBytes(standing);
    ByteArrayOutputStream body = new ByteArrayOutputStream(head.length + 1 + batch.bytes);
    body.write(head);
    body.write('\n');
    for (byte[] line : batch.lines) body.write(line);
    return body.toByteArray();
  }

  private void putIfSet(String name, String text) {
    if (text != null) standing.put(name, text);
  }

  private void putShape(String name, Shape shape) {
    ObjectNode fields = standing.putObject(name).put("memory_mib", shape.memoryMib);
    if (shape.cores != null) fields.put("cores", shape.cores);
  }
}
