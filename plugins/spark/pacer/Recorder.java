package pacer;

import java.util.concurrent.Callable;
import java.util.function.LongSupplier;
import java.util.function.Predicate;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerApplicationEnd;
import org.apache.spark.scheduler.SparkListenerApplicationStart;
import org.apache.spark.scheduler.SparkListenerBlockManagerAdded;
import org.apache.spark.scheduler.SparkListenerEnvironmentUpdate;
import org.apache.spark.scheduler.SparkListenerEvent;
import org.apache.spark.scheduler.SparkListenerExecutorAdded;
import org.apache.spark.scheduler.SparkListenerExecutorRemoved;
import org.apache.spark.scheduler.SparkListenerJobEnd;
import org.apache.spark.scheduler.SparkListenerJobStart;
import org.apache.spark.scheduler.SparkListenerResourceProfileAdded;
import org.apache.spark.scheduler.SparkListenerStageCompleted;
import org.apache.spark.scheduler.SparkListenerStageSubmitted;
import org.apache.spark.scheduler.SparkListenerTaskEnd;
import org.apache.spark.scheduler.SparkListenerTaskStart;
import org.apache.spark.scheduler.SparkListenerUnpersistRDD;

/** Puts Spark's events in the queue, and tells the {@link Lookout} of those that bear on steering. It never waits. */
final class Recorder extends SparkListener {
  private final EventQueue queue;
  private final TaskEvents tasks;
  private final QueryEvents queries = new QueryEvents();
  private final Lookout lookout;
  private final Predicate<String> wasRetired;
  private final LongSupplier droppedBySpark;
  private long droppedBefore;
  private volatile boolean started;
  private volatile boolean ended;
  private boolean warned;

  Recorder(EventQueue queue, Conf conf, Lookout lookout, Predicate<String> wasRetired, LongSupplier droppedBySpark) {
    this.queue = queue;
    this.tasks = new TaskEvents(conf);
    this.lookout = lookout;
    this.wasRetired = wasRetired;
    this.droppedBySpark = droppedBySpark;
  }

  void begin(String sparkVersion) {
    record(() -> Events.logStart(sparkVersion), false);
  }

  /** A context that fails to start delivers no events at all. */
  synchronized void end() {
    int exitCode = started ? 0 : 1;
    if (!ended) record(() -> Events.applicationEnd(System.currentTimeMillis()).amount("ExitCode", exitCode), false);
    queue.close();
  }

  boolean hasStarted() {
    return started;
  }

  @Override
  public void onTaskStart(SparkListenerTaskStart event) {
    record(() -> tasks.start(event), true);
  }

  @Override
  public void onTaskEnd(SparkListenerTaskEnd event) {
    record(() -> tasks.end(event), true);
  }

  @Override
  public void onEnvironmentUpdate(SparkListenerEnvironmentUpdate event) {
    record(() -> Events.environment(event), false);
  }

  @Override
  public void onApplicationStart(SparkListenerApplicationStart event) {
    started = true;
    record(() -> Events.applicationStart(event), false);
    lookOut(event);
  }

  @Override
  public void onApplicationEnd(SparkListenerApplicationEnd event) {
    record(() -> Events.applicationEnd(event), false);
    ended = true;
  }

  @Override
  public void onExecutorAdded(SparkListenerExecutorAdded event) {
    record(() -> Events.executorAdded(event), false);
  }

  @Override
  public void onExecutorRemoved(SparkListenerExecutorRemoved event) {
    record(() -> Events.executorRemoved(event, wasRetired.test(event.executorId())), false);
    lookOut(event);
  }

  @Override
  public void onBlockManagerAdded(SparkListenerBlockManagerAdded event) {
    record(() -> Events.blockManagerAdded(event), false);
  }

  @Override
  public void onJobStart(SparkListenerJobStart event) {
    record(() -> Events.jobStart(event), false);
    lookOut(event);
  }

  @Override
  public void onJobEnd(SparkListenerJobEnd event) {
    record(() -> Events.jobEnd(event), false);
  }

  @Override
  public void onStageSubmitted(SparkListenerStageSubmitted event) {
    record(() -> Events.stageSubmitted(event.stageInfo()), false);
    lookOut(event);
  }

  @Override
  public void onStageCompleted(SparkListenerStageCompleted event) {
    record(() -> Events.stageCompleted(event.stageInfo()), false);
    lookOut(event);
  }

  @Override
  public void onUnpersistRDD(SparkListenerUnpersistRDD event) {
    record(() -> Events.unpersist(event), false);
  }

  @Override
  public void onResourceProfileAdded(SparkListenerResourceProfileAdded event) {
    lookOut(event);
  }

  @Override
  public void onOtherEvent(SparkListenerEvent event) {
    lookOut(event);
    try {
      Line line = queries.lineOf(event);
      if (line != null) record(() -> line, false);
    } catch (Throwable error) {
      warn(error); // Steering does not need these, so none counts as dropped.
    }
  }

  private void record(Callable<Line> event, boolean isOfTask) {
    if (queue.isClosed()) return;
    try {
      queue.add(event.call().finish(), isOfTask);
      if (!isOfTask) countDrops();
    } catch (Throwable error) {
      queue.countDropped(1);
      warn(error);
    }
  }

  private synchronized void countDrops() {
    long dropped = droppedBySpark.getAsLong();
    queue.countDropped(dropped - droppedBefore);
    droppedBefore = dropped;
  }

  private void lookOut(SparkListenerEvent event) {
    try {
      lookout.see(event);
    } catch (Throwable error) {
      warn(error);
    }
  }

  /** Spark stops the whole context for an error, such as one of linkage, that escapes a listener. */
  private void warn(Throwable error) {
    if (!warned) Log.warn("an event of this Spark cannot be read, and is left out: " + error);
    warned = true;
  }
}
