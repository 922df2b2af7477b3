package pacer;

import java.io.IOException;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import org.apache.spark.scheduler.JobFailed;
import org.apache.spark.scheduler.SparkListenerApplicationEnd;
import org.apache.spark.scheduler.SparkListenerApplicationStart;
import org.apache.spark.scheduler.SparkListenerBlockManagerAdded;
import org.apache.spark.scheduler.SparkListenerEnvironmentUpdate;
import org.apache.spark.scheduler.SparkListenerExecutorAdded;
import org.apache.spark.scheduler.SparkListenerExecutorRemoved;
import org.apache.spark.scheduler.SparkListenerJobEnd;
import org.apache.spark.scheduler.SparkListenerJobStart;
import org.apache.spark.scheduler.SparkListenerUnpersistRDD;
import org.apache.spark.scheduler.StageInfo;
import org.apache.spark.storage.RDDInfo;
import scala.Option;
import scala.Tuple2;

/**
 * Events as Spark's event log spells them, with just the fields that src/history/spark_log.cpp reads. The reason for
 * a failure is free text that may hold secrets, so only its kind is sent.
 */
final class Events {
  /** The Spark settings of src/history/settings.cpp. */
  static final List<String> ALLOWED = Arrays.asList(
      "spark.cores.max",
      "spark.default.parallelism",
      "spark.driver.cores",
      "spark.driver.memory",
      "spark.driver.memoryOverhead",
      "spark.dynamicAllocation.enabled",
      "spark.dynamicAllocation.executorIdleTimeout",
      "spark.dynamicAllocation.initialExecutors",
      "spark.dynamicAllocation.maxExecutors",
      "spark.dynamicAllocation.minExecutors",
      "spark.executor.cores",
      "spark.executor.instances",
      "spark.executor.memory",
      "spark.executor.memoryOverhead",
      "spark.executor.memoryOverheadFactor",
      "spark.executor.minMemoryOverhead",
      "spark.executor.pyspark.memory",
      "spark.executor.resource.gpu.amount",
      "spark.kubernetes.executor.request.cores",
      "spark.kubernetes.memoryOverheadFactor",
      "spark.memory.fraction",
      "spark.memory.offHeap.enabled",
      "spark.memory.offHeap.size",
      "spark.pacer.deadline",
      "spark.speculation",
      "spark.sql.adaptive.advisoryPartitionSizeInBytes",
      "spark.sql.adaptive.coalescePartitions.enabled",
      "spark.sql.adaptive.coalescePartitions.minPartitionSize",
      "spark.sql.adaptive.coalescePartitions.parallelismFirst",
      "spark.sql.adaptive.enabled",
      "spark.sql.adaptive.skewJoin.enabled",
      "spark.sql.adaptive.skewJoin.skewedPartitionThresholdInBytes",
      "spark.sql.files.maxPartitionBytes",
      "spark.sql.files.minPartitionNum",
      "spark.sql.shuffle.partitions",
      "spark.submit.deployMode",
      "spark.task.cpus",
      "spark.task.resource.gpu.amount",
      "spark.yarn.am.memory",
      "spark.yarn.executor.memoryOverhead",
      "spark.yarn.executor.memoryOverheadFactor",
      "spark.databricks.clusterUsageTags.clusterNodeType",
      "spark.databricks.workerNodeTypeId",
      "spark.kubernetes.executor.node.selector.node.kubernetes.io/instance-type",
      "spark.kubernetes.node.selector.node.kubernetes.io/instance-type");
  private static final int LONGEST_SETTING = 64;
  /** The operators of more could make a line longer than pacer takes. */
  private static final int MOST_STAGES_DESCRIBED = 100;
  private static final List<String> HARMLESS_CANCELLATIONS =
      Arrays.asList("Adaptive query execution has replanned", "SQL query has completed");
  private static final Pattern CANCELLED = Pattern.compile(".{0,22} cancelled");
  private static final List<String> ORDERLY_REMOVALS =
      Arrays.asList("decommission", "killed by driver", "idle", "explicit termination");
  /** Those of src/core/failure_text.cpp, a container's first. */
  private static final List<String> MEMORY_FAULTS = Arrays.asList(
      "OOMKilled", "exceeding memory limits", "exceeding physical memory", "beyond physical memory",
      "'PHYSICAL' memory limit", "irect buffer memory", "OutOfDirectMemoryError",
      "OutOfMemoryError", "exited with code 52", "Exit status: 52", "JVM OOM");

  private static final Method DETAILS = Internals.method(SparkListenerEnvironmentUpdate.class, "environmentDetails");
  private static final Method EXIT_CODE = Internals.method(SparkListenerApplicationEnd.class, "exitCode");
  private static final Method STAGES = Internals.method(SparkListenerJobStart.class, "stageInfos");
  private static final Method PARENTS = Internals.method(StageInfo.class, "parentIds");
  private static final Method RDDS = Internals.method(StageInfo.class, "rddInfos");

  private Events() {}

  static Line logStart(String version) throws IOException {
    return new Line("SparkListenerLogStart").text("Spark Version", version);
  }

  static Line environment(SparkListenerEnvironmentUpdate event) throws IOException, ReflectiveOperationException {
    Line line = new Line("SparkListenerEnvironmentUpdate").object("Spark Properties");
    for (Tuple2<?, ?> section : Internals.list(DETAILS.invoke(event), Tuple2.class)) {
      if (!section._1().equals("Spark Properties")) continue;
      for (Tuple2<?, ?> setting : Internals.list(section._2(), Tuple2.class)) {
        String key = (String) setting._1();
        String value = (String) setting._2();
        if (ALLOWED.contains(key) && value.length() <= LONGEST_SETTING) line.text(key, value);
      }
    }
    return line;
  }

  static Line applicationStart(SparkListenerApplicationStart event) throws IOException {
    return new Line("SparkListenerApplicationStart")
        .text("App Name", event.appName())
        .text("App ID", event.appId())
        .text("App Attempt ID", event.appAttemptId())
        .number("Timestamp", event.time());
  }

  /** Only Spark 4 has an exit code. */
  static Line applicationEnd(SparkListenerApplicationEnd event) throws IOException, ReflectiveOperationException {
    Line line = applicationEnd(event.time());
    return EXIT_CODE == null ? line : line.number("ExitCode", (Option<?>) EXIT_CODE.invoke(event));
  }

  static Line applicationEnd(long timeMs) throws IOException {
    return new Line("SparkListenerApplicationEnd").number("Timestamp", timeMs);
  }

  static Line executorAdded(SparkListenerExecutorAdded event) throws IOException {
    return new Line("SparkListenerExecutorAdded")
        .number("Timestamp", event.time())
        .text("Executor ID", event.executorId())
        .object("Executor Info")
        .text("Host", event.executorInfo().executorHost())
        .number("Total Cores", event.executorInfo().totalCores());
  }

  static Line executorRemoved(SparkListenerExecutorRemoved event, boolean wasRetired) throws IOException {
    String reason = String.valueOf(event.reason()).toLowerCase(Locale.ROOT);
    String loss = phraseIn(String.valueOf(event.reason()), MEMORY_FAULTS, "lost");
    return new Line("SparkListenerExecutorRemoved")
        .number("Timestamp", event.time())
        .text("Executor ID", event.executorId())
        .text("Removed Reason", wasRetired ? "decommission" : phraseIn(reason, ORDERLY_REMOVALS, loss));
  }

  static Line blockManagerAdded(SparkListenerBlockManagerAdded event) throws IOException {
    return new Line("SparkListenerBlockManagerAdded")
        .number("Timestamp", event.time())
        .number("Maximum Memory", event.maxMem())
        .object("Block Manager ID")
        .text("Executor ID", event.blockManagerId().executorId())
        .text("Host", event.blockManagerId().host());
  }

  static Line jobStart(SparkListenerJobStart event) throws IOException, ReflectiveOperationException {
    Line line = new Line("SparkListenerJobStart").number("Job ID", event.jobId());
    String query = Sql.queryOf(event.properties());
    if (query != null) line.object("Properties").text(Sql.QUERY, query).end();
    line.number("Submission Time", event.time()).list("Stage Infos");
    List<StageInfo> stages = stagesOf(event);
    for (StageInfo stage : stages) {
      declare(line.item(), stage);
      if (query != null && stages.size() <= MOST_STAGES_DESCRIBED) describe(line, stage);
      line.end();
    }
    return line;
  }

  static Line jobEnd(SparkListenerJobEnd event) throws IOException {
    Line line = new Line("SparkListenerJobEnd").number("Job ID", event.jobId());
    line.number("Completion Time", event.time()).object("Job Result");
    if (!(event.jobResult() instanceof JobFailed)) return line.text("Result", "JobSucceeded");
    String message = String.valueOf(((JobFailed) event.jobResult()).exception().getMessage());
    line.text("Result", "JobFailed").object("Exception");
    return line.text("Message", phraseIn(message, HARMLESS_CANCELLATIONS, kindOfFailure(message)));
  }

  static Line stageSubmitted(StageInfo stage) throws IOException, ReflectiveOperationException {
    Line line = declare(new Line("SparkListenerStageSubmitted").object("Stage Info"), stage);
    line.number("Submission Time", stage.submissionTime()).list("RDD Info");
    List<RDDInfo> rdds = rddsOf(stage);
    int source = rdds.stream().mapToInt(RDDInfo::id).min().orElse(-1);
    for (RDDInfo rdd : rdds) {
      boolean isInMemory = rdd.storageLevel().useMemory();
      boolean isOnDisk = rdd.storageLevel().useDisk();
      if (!isInMemory && !isOnDisk && rdd.id() != source) continue;
      line.item().number("RDD ID", rdd.id()).number("Number of Partitions", rdd.numPartitions());
      line.object("Storage Level");
      if (isInMemory) line.flag("Use Memory");
      if (isOnDisk) line.flag("Use Disk");
      line.end().end();
    }
    return line;
  }

  static Line stageCompleted(StageInfo stage) throws IOException, ReflectiveOperationException {
    return declare(new Line("SparkListenerStageCompleted").object("Stage Info"), stage)
        .number("Submission Time", stage.submissionTime())
        .number("Completion Time", stage.completionTime())
        .text("Failure Reason", stage.failureReason().isEmpty() ? null : "failed");
  }

  static Line unpersist(SparkListenerUnpersistRDD event) throws IOException {
    return new Line("SparkListenerUnpersistRDD").number("RDD ID", event.rddId());
  }

  /** Null if it names none. */
  static String memoryFaultIn(String reason) {
    return phraseIn(String.valueOf(reason), MEMORY_FAULTS, null);
  }

  static List<StageInfo> stagesOf(SparkListenerJobStart event) throws ReflectiveOperationException {
    return Internals.list(STAGES.invoke(event), StageInfo.class);
  }

  static List<RDDInfo> rddsOf(StageInfo stage) throws ReflectiveOperationException {
    return Internals.list(RDDS.invoke(stage), RDDInfo.class);
  }

  static List<Integer> parentsOf(StageInfo stage) throws ReflectiveOperationException {
    return Internals.list(PARENTS.invoke(stage), Integer.class);
  }

  private static Line declare(Line line, StageInfo stage) throws IOException, ReflectiveOperationException {
    line.number("Stage ID", stage.stageId()).text("Stage Name", stage.name());
    line.number("Number of Tasks", stage.numTasks()).list("Parent IDs");
    for (int parent : parentsOf(stage)) line.item(parent);
    return line.end();
  }

  private static void describe(Line line, StageInfo stage) throws IOException, ReflectiveOperationException {
    line.list("RDD Info");
    for (String operator : Sql.operatorsOf(rddsOf(stage))) {
      line.item().text("Scope", "{\"name\":\"" + operator + "\"}").end();
    }
    line.end();
  }

  private static String kindOfFailure(String message) {
    if (!CANCELLED.matcher(message).lookingAt()) return "failed";
    return message.contains("was shut down") ? "Job cancelled: SparkContext was shut down" : "Job cancelled";
  }

  private static String phraseIn(String text, List<String> phrases, String otherwise) {
    return phrases.stream().filter(text::contains).findFirst().orElse(otherwise);
  }
}
