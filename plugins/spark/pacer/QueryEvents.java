package pacer;

import java.io.IOException;
import java.lang.reflect.Method;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.spark.scheduler.SparkListenerEvent;
import scala.Option;
import scala.Tuple2;

/**
 * SQL's events, with just what src/history/spark_scans.cpp and spark_ending.cpp read: how each query ended, and the
 * size of the files that it scanned. Paths and errors may hold secrets, so only a hash and a word stand for them.
 * The classes are reached by name, since a job need not have Spark SQL.
 */
final class QueryEvents {
  private static final List<String> SIZE_METRICS = Arrays.asList("size of files read", "total data file size (bytes)");
  private static final int MOST_SCANS = 500;
  private static final int MOST_REMEMBERED = 100_000;

  private final Set<Long> sizeMetrics = new HashSet<>();

  /** Null for an event that says nothing of these. */
  Line lineOf(SparkListenerEvent event) throws IOException, ReflectiveOperationException {
    String name = event.getClass().getName();
    String kind = name.substring(name.lastIndexOf('.') + 1);
    switch (kind) {
      case "SparkListenerSQLExecutionStart":
      case "SparkListenerSQLAdaptiveExecutionUpdate":
        return scans(start(new Line(kind), event), event);
      case "SparkListenerSQLExecutionEnd":
        return end(new Line(kind), event);
      case "SparkListenerDriverAccumUpdates":
        return sizes(kind, event);
      case "StreamingQueryListener$QueryStartedEvent":
        return new Line(kind);
      default:
        return null;
    }
  }

  private static Line start(Line line, Object event) throws IOException, ReflectiveOperationException {
    line.number("executionId", (Long) member(event, "executionId"));
    Option<?> root = (Option<?>) member(event, "rootExecutionId");
    return root == null ? line : line.number("rootExecutionId", root);
  }

  private static Line end(Line line, Object event) throws IOException, ReflectiveOperationException {
    line.number("executionId", (Long) member(event, "executionId"));
    Option<?> error = (Option<?>) member(event, "errorMessage");
    if (error == null || error.isEmpty()) return line;
    return line.text("errorMessage", error.get().toString().isEmpty() ? "" : "failed");
  }

  private Line scans(Line line, Object event) throws IOException, ReflectiveOperationException {
    if (sizeMetrics.size() > MOST_REMEMBERED) sizeMetrics.clear();
    line.object("sparkPlanInfo").list("children");
    Deque<Object> nodes = new ArrayDeque<>();
    nodes.add(member(event, "sparkPlanInfo"));
    for (int scans = 0; !nodes.isEmpty() && scans < MOST_SCANS; ) {
      Object node = nodes.remove();
      nodes.addAll(Internals.list(member(node, "children"), Object.class));
      for (Object metric : Internals.list(member(node, "metrics"), Object.class)) {
        if (!SIZE_METRICS.contains(member(metric, "name"))) continue;
        long id = (Long) member(metric, "accumulatorId");
        sizeMetrics.add(id);
        scans++;
        line.item().object("metadata").text("Location", placeOf(node)).end();
        line.list("metrics").item().text("name", (String) member(metric, "name")).number("accumulatorId", id);
        line.end().end().end();
      }
    }
    return line;
  }

  private static String placeOf(Object node) throws ReflectiveOperationException {
    for (Tuple2<?, ?> fact : Internals.list(member(node, "metadata"), Tuple2.class)) {
      if (fact._1().equals("Location")) return Integer.toString(fact._2().hashCode());
    }
    return "";
  }

  private Line sizes(String kind, Object event) throws IOException, ReflectiveOperationException {
    List<Tuple2<?, ?>> sizes = new ArrayList<>();
    for (Tuple2<?, ?> update : Internals.list(member(event, "accumUpdates"), Tuple2.class)) {
      if (sizeMetrics.contains(update._1())) sizes.add(update);
    }
    if (sizes.isEmpty()) return null;
    Line line = new Line(kind).list("accumUpdates");
    for (Tuple2<?, ?> size : sizes) line.pair((Long) size._1(), (Long) size._2());
    return line;
  }

  /** Null if this Spark has none. */
  private static Object member(Object owner, String name) throws ReflectiveOperationException {
    Method method = Internals.method(owner.getClass(), name);
    return method == null ? null : method.invoke(owner);
  }
}
