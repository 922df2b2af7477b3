package pacer;

import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Objects;
import java.util.TreeSet;
import java.util.regex.Pattern;
import org.apache.spark.SparkConf;
import org.apache.spark.scheduler.JobFailed;
import org.apache.spark.scheduler.SparkListenerExecutorRemoved;
import org.apache.spark.scheduler.SparkListenerJobEnd;

/** Tests of the plugin's parts that need no running Spark. Argument: the project's folder. */
public final class Units {
  private static final String STANDALONE = "master=spark://m:7077 executor.cores=4 ";
  private static final String DYNAMIC = "dynamicAllocation.enabled=true ";
  private static Path project;

  public static void main(String[] args) throws Exception {
    project = Path.of(args[0]);
    for (Method test : Units.class.getDeclaredMethods()) {
      if (!test.getName().startsWith("test")) continue;
      test.invoke(null);
      System.out.println(test.getName());
    }
  }

  static void testKeysAreReadAsPeopleTypeThem() {
    for (String key : List.of("maxExecutors", "maxexecutors", "max_executors", "max-executors", "max.executors")) {
      Settings settings = settings("pacer." + key + "=7");
      same(List.of(7, List.of()), List.of(settings.maxExecutors, settings.mistakes));
    }
  }

  static void testEachMistakeIsNamed() {
    Map.of("pacer.maxExecutor=7", "spark.pacer.maxExecutor is no setting",
        "pacer.maxExecutors=0", "1 or more",
        "pacer.minExecutors=-1", "minExecutors is '-1'",
        "pacer.maxExecutors=99999999999", "whole number",
        "pacer.minExecutors=5 pacer.maxExecutors=4", "above maxExecutors (4)",
        "pacer.maxExecutors=5 pacer.maxexecutors=4", "set twice").forEach((given, said) -> {
          List<String> mistakes = settings(given).mistakes;
          same(given + ": 1 true", given + ": " + mistakes.size() + " " + mistakes.toString().contains(said));
        });
  }

  static void testATokenGoesOnlyToItsOwnAddress() {
    Map<String, String> environment = Map.of("PACER_TOKEN", "from-env\n");
    same("from-env", new Settings(conf("pacer.url=a"), environment).token);
    same("mine", new Settings(conf("pacer.url=a pacer.token=mine pacer.run.token=runs"), environment).token);
    same("", new Settings(conf("pacer.url=a pacer.token=mine pacer.run.url=b"), environment).token);
    Settings wrapped = settings("pacer.url=a pacer.token=mine pacer.run.url=b pacer.run.token=runs");
    same(List.of("b", "runs"), List.of(wrapped.url, wrapped.token));
  }

  static void testTokensLeaveTheSettings() {
    Conf given = conf("pacer.Token=t0ken pacer.tokne=t0ken kubernetes.driverEnv.PACER_TOKEN=t0ken pacer.job=j "
        + "driver.extraJavaOptions=-Dspark.pacer.token=t0ken plugins=a.B,pacer.SparkPlugin,c.D "
        + "plugins.defaultList=pacer.SparkPlugin");
    SparkConf conf = sparkConf(given);
    Footprints.hideTokens(conf, given, new Settings(given, Map.of()));
    Footprints.unlistPlugin(conf);
    same(false, Conf.copyOf(conf).all.toString().contains("t0ken"));
    same(List.of("j", "a.B,c.D"), List.of(conf.get("spark.pacer.job"), conf.get("spark.plugins")));
    same(false, conf.contains("spark.plugins.defaultList"));
  }

  static void testLimits() {
    // The minimum, the maximum, the job's own size, and whether its cap on cores is lifted.
    Map.of(STANDALONE, "null null null false",
        STANDALONE + "cores.max=10", "null 2 2 false",
        STANDALONE + "cores.max=10 pacer.maxExecutors=5", "null 5 2 true",
        STANDALONE + "cores.max=10 pacer.run.url=u", "null null 2 true",
        STANDALONE + DYNAMIC + "cores.max=12 dynamicAllocation.maxExecutors=9 pacer.run.url=u", "null 3 3 false",
        "master=spark://m:7077 cores.max=10 pacer.maxExecutors=5", "null 5 null false",
        "master=yarn executor.instances=6 dynamicAllocation.maxExecutors=9", "null null 6 false",
        "master=yarn " + DYNAMIC + "dynamicAllocation.minExecutors=2 dynamicAllocation.maxExecutors=9",
        "2 9 null false",
        "master=yarn " + DYNAMIC + "dynamicAllocation.minExecutors=8 pacer.maxExecutors=5", "5 5 null false",
        "master=yarn " + DYNAMIC + "dynamicAllocation.maxExecutors=3 pacer.minExecutors=5", "5 5 null false")
        .forEach((given, expected) -> {
          Limits l = limits(given);
          same(given + ": " + expected, given + ": " + l.min + " " + l.max + " " + l.own + " " + l.liftsCoreCap);
        });
  }

  static void testTheTargetStaysWithinTheLimitsAndNeverFallsBackToLess() throws Exception {
    Limits limits = limits("master=yarn executor.instances=4 pacer.minExecutors=2 pacer.maxExecutors=6");
    Target target = new Target(limits, answer("'executors': 0"));
    same(2, target.total());
    target.fallBack();
    same(4, target.total());
    target.follow(answer("'executors': 1e12, 'safe_executors': 3"));
    target.fallBack();
    same(6, target.total());
    target.follow(answer("'executors': 2, 'retire': ['9', '1', '1', '2', '3']"));
    same(List.of("1", "2"), target.toRetire(List.of("1", "2", "3", "4")));
    target.fallBack();
    same(List.of(3, List.of()), List.of(target.total(), target.toRetire(List.of("1", "2", "3", "4"))));
  }

  static void testMemoryHasItsOverheads() {
    Map.of("master=spark://m executor.memory=4g executor.memoryOverhead=1g", 4096,
        "master=yarn", 1024 + 384,
        "master=yarn executor.memory=10g", 10240 + 1024,
        "master=yarn executor.memoryOverhead=512 memory.offHeap.enabled=true memory.offHeap.size=1g", 2560,
        "master=yarn yarn.isPython=true executor.pyspark.memory=100m", 1024 + 384 + 100,
        "master=k8s://k executor.memory=10g kubernetes.memoryOverheadFactor=0.4", 10240 + 4096)
        .forEach((given, mib) -> same(given + mib, given + Shape.ofExecutor(conf(given)).memoryMib));
    same(1024L, Shape.ofDriver(conf("master=yarn")).memoryMib);
    same(1408L, Shape.ofDriver(conf("master=k8s://k kubernetes.submitInDriver=true")).memoryMib);
  }

  static void testWhatCannotBeSteeredOrDrained() {
    for (String given : List.of("master=local[*]", "master=mesos://m", "master=yarn pacer.mod=watch",
        "master=spark://m databricks.clusterUsageTags.clusterId=1",
        "master=yarn streaming.dynamicAllocation.enabled=true",
        "master=k8s://k kubernetes.allocation.pods.allocator=statefulset")) {
      same(given + true, given + (Obstacles.atStart(conf(given), settings(given), Map.of()) != null));
    }
    String delta = "master=yarn databricks.delta.retentionDurationCheck.enabled=false";
    same(null, Obstacles.atStart(conf(delta), settings(delta), Map.of()));
    Map.of("master=yarn", true, "decommission.enabled=false", false, "storage.decommission.enabled=false", false,
        "storage.decommission.enabled=false shuffle.service.enabled=true", true,
        "shuffle.manager=a.B", false, "shuffle.manager=a.B decommission.enabled=true", true)
        .forEach((given, can) -> same(given + can, given + Decommissioning.isPossible(conf(given))));
  }

  static void testASmallStartAllowsAsManyFailures() {
    String given = "master=yarn executor.instances=20";
    SparkConf conf = sparkConf(conf(given));
    FirstSize.set(conf, conf(given), limits(given), 1);
    same("1", conf.get("spark.executor.instances"));
    same("40", conf.get("spark.executor.maxNumFailures", conf.get("spark.yarn.max.executor.failures", "")));
  }

  static void testTheSubmittersTimeIsFoundInThePodsFile() throws Exception {
    Path file = Files.writeString(Path.of("spark.properties"), "spark.app.submitTime=1000\n");
    System.setProperty("sun.java.command", "SparkSubmit --properties-file " + file + " job.jar");
    same(2000L, Submission.earliestMs(conf("app.submitTime=2000")));
    same(1000L, Submission.earliestMs(conf("app.submitTime=2000 kubernetes.submitInDriver=true")));
  }

  static void testTheQueueIsBoundedAndKeepsRoomForStages() {
    EventQueue queue = new EventQueue(8000);
    for (int i = 0; i < 10; i++) queue.add(new byte[968], true);
    for (int i = 0; i < 2; i++) queue.add(new byte[968], false);
    EventQueue.Batch batch = queue.peek();
    same(List.of(8, 4L), List.of(batch.lines.size(), batch.dropped));
    queue.forgetBefore(3);
    queue.forgetBefore(2);
    queue.add(new byte[968], true);
    same(List.of(3L, 6), List.of(queue.peek().first, queue.peek().lines.size()));
  }

  static void testOnlyTheBatchWithTheLastEventEnds() {
    EventQueue queue = new EventQueue(10 << 20);
    queue.add(new byte[EventQueue.BATCH_BYTES + 1], false);
    for (int i = 0; i < 3; i++) queue.add(new byte[EventQueue.BATCH_BYTES / 2], false);
    queue.close();
    same(List.of(2, false, 1L), List.of(queue.peek().lines.size(), queue.peek().isLast, queue.peek().dropped));
    queue.forgetBefore(2);
    same(List.of(1, true), List.of(queue.peek().lines.size(), queue.peek().isLast));
  }

  static void testOnlyTheKindOfAFailureIsSent() throws Exception {
    for (String[] each : new String[][] {{"s3a://key:secret@b is gone", "failed"},
        {"Job 3 cancelled: Adaptive query execution has replanned secret", "Adaptive query execution has replanned"}}) {
      Line line = Events.jobEnd(new SparkListenerJobEnd(1, 2, new JobFailed(new Exception(each[0]))));
      same(each[1], Json.MAPPER.readTree(line.finish()).at("/Job Result/Exception/Message").asText());
    }
    SparkListenerExecutorRemoved removed = new SparkListenerExecutorRemoved(1, "7", "exit 137, env secret");
    same("lost", Json.MAPPER.readTree(Events.executorRemoved(removed, false).finish()).path("Removed Reason").asText());
  }

  static void testOfSqlOnlyNumbersAndTheKindsOfOperatorsAreSent() {
    same("Scan", Sql.operatorIn("Scan JDBCRelation((select * from t where key = 'secret')) [numPartitions=1]"));
    same("WholeStageCodegen (12)", Sql.operatorIn("WholeStageCodegen (12)"));
    same(true, Sql.operatorIn("'secret'") == null);
    Properties job = new Properties();
    job.setProperty(Sql.QUERY, "7");
    same("7", Sql.queryOf(job));
    job.setProperty(Sql.QUERY, "secret");
    same(true, Sql.queryOf(job) == null && Sql.queryOf(null) == null);
  }

  static void testALongNameIsCutBetweenCharacters() throws Exception {
    byte[] line = new Line("E").text("Name", "\"\n" + "x".repeat(197) + "\ud83d\ude00").finish();
    same("\"\n" + "x".repeat(197), Json.MAPPER.readTree(line).path("Name").asText());
  }

  static void testTheAllowedSettingsAreThoseThatPacerKeeps() throws Exception {
    String source = Files.readString(project.resolve("src/history/settings.cpp"));
    List<String> kept = Pattern.compile("\"(spark\\.[^\"]+)\"").matcher(source).results().map(m -> m.group(1)).toList();
    same(new TreeSet<>(kept), new TreeSet<>(Events.ALLOWED));
  }

  /** Of words KEY=VALUE, each key without its "spark.". */
  private static Conf conf(String words) {
    Map<String, String> all = new HashMap<>();
    Arrays.stream(words.split(" ")).map(word -> word.split("=", 2))
        .forEach(pair -> all.put("spark." + pair[0], pair[1]));
    return new Conf(all);
  }

  private static SparkConf sparkConf(Conf given) {
    SparkConf conf = new SparkConf(false);
    given.all.forEach(conf::set);
    return conf;
  }

  private static Settings settings(String words) {
    return new Settings(conf(words), Map.of());
  }

  private static Limits limits(String words) {
    return new Limits(conf(words), settings(words));
  }

  private static Answer answer(String fields) throws Exception {
    return new Answer(Json.MAPPER.readTree(("{'next': 0, 'steer': true, " + fields + "}").replace('\'', '"')));
  }

  private static void same(Object expected, Object found) {
    if (!Objects.equals(expected, found)) throw new AssertionError("expected " + expected + ", found " + found);
  }
}
