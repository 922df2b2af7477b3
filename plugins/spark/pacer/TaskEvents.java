package pacer;

import java.io.IOException;
import java.lang.reflect.Method;
import org.apache.spark.Success$;
import org.apache.spark.TaskEndReason;
import org.apache.spark.TaskFailedReason;
import org.apache.spark.executor.ShuffleReadMetrics;
import org.apache.spark.executor.ShuffleWriteMetrics;
import org.apache.spark.executor.TaskMetrics;
import org.apache.spark.scheduler.SparkListenerTaskEnd;
import org.apache.spark.scheduler.SparkListenerTaskStart;
import org.apache.spark.scheduler.TaskInfo;
import org.apache.spark.storage.BlockId;
import org.apache.spark.storage.BlockStatus;
import scala.Tuple2;

/** A task's two events, with just the fields that src/history/spark_task.cpp reads. */
final class TaskEvents {
  private static final Method UPDATED_BLOCKS = Internals.method(TaskMetrics.class, "updatedBlockStatuses");

  private final boolean tracksBlocks;

  TaskEvents(Conf conf) {
    tracksBlocks = conf.isOn("spark.taskMetrics.trackUpdatedBlockStatuses");
  }

  Line start(SparkListenerTaskStart event) throws IOException {
    return info(new Line("SparkListenerTaskStart").number("Stage ID", event.stageId()), event.taskInfo());
  }

  Line end(SparkListenerTaskEnd event) throws IOException, ReflectiveOperationException {
    boolean succeeded = event.reason() == Success$.MODULE$;
    TaskInfo task = event.taskInfo();
    Line line = new Line("SparkListenerTaskEnd")
        .number("Stage ID", event.stageId())
        .amount("Stage Attempt ID", event.stageAttemptId())
        .object("Task End Reason")
        .text("Reason", succeeded ? "Success" : event.reason().getClass().getSimpleName().replace("$", ""))
        .text("Loss Reason", succeeded ? null : memoryFaultOf(event.reason()))
        .end();
    info(line, task)
        .number("Index", task.index())
        .number("Partition ID", task.partitionId())
        .number("Finish Time", task.finishTime())
        .end();
    long heap = event.taskExecutorMetrics() == null ? 0 : event.taskExecutorMetrics().getMetricValue("JVMHeapMemory");
    if (heap != 0) line.object("Task Executor Metrics").number("JVMHeapMemory", heap).end();
    if (succeeded && event.taskMetrics() != null) metrics(line, event.taskMetrics());
    return line;
  }

  private static String memoryFaultOf(TaskEndReason reason) {
    return reason instanceof TaskFailedReason ? Events.memoryFaultIn(((TaskFailedReason) reason).toErrorString()) : null;
  }

  private static Line info(Line line, TaskInfo task) throws IOException {
    return line.object("Task Info")
        .number("Task ID", task.taskId())
        .number("Launch Time", task.launchTime())
        .text("Executor ID", task.executorId())
        .text("Host", task.host());
  }

  private void metrics(Line line, TaskMetrics metrics) throws IOException, ReflectiveOperationException {
    line.object("Task Metrics")
        .amount("Executor Deserialize Time", metrics.executorDeserializeTime())
        .amount("Executor CPU Time", metrics.executorCpuTime())
        .amount("JVM GC Time", metrics.jvmGCTime())
        .amount("Peak Execution Memory", metrics.peakExecutionMemory())
        .amount("Memory Bytes Spilled", metrics.memoryBytesSpilled())
        .amount("Disk Bytes Spilled", metrics.diskBytesSpilled());
    ShuffleReadMetrics read = metrics.shuffleReadMetrics();
    if (read.totalBytesRead() != 0 || read.fetchWaitTime() != 0) {
      line.object("Shuffle Read Metrics")
          .amount("Fetch Wait Time", read.fetchWaitTime())
          .amount("Remote Bytes Read", read.remoteBytesRead())
          .amount("Local Bytes Read", read.localBytesRead())
          .end();
    }
    ShuffleWriteMetrics written = metrics.shuffleWriteMetrics();
    if (written.bytesWritten() != 0 || written.writeTime() != 0) {
      line.object("Shuffle Write Metrics")
          .amount("Shuffle Bytes Written", written.bytesWritten())
          .amount("Shuffle Write Time", written.writeTime())
          .end();
    }
    long input = metrics.inputMetrics().bytesRead();
    long records = metrics.inputMetrics().recordsRead();
    if (input != 0 || records != 0) {
      line.object("Input Metrics").amount("Bytes Read", input).amount("Records Read", records).end();
    }
    long output = metrics.outputMetrics().bytesWritten();
    if (output != 0) line.object("Output Metrics").number("Bytes Written", output).end();
    if (tracksBlocks) cachedBlocks(line, metrics);
  }

  private static void cachedBlocks(Line line, TaskMetrics metrics) throws IOException, ReflectiveOperationException {
    line.list("Updated Blocks");
    for (Tuple2<?, ?> update : Internals.list(UPDATED_BLOCKS.invoke(metrics), Tuple2.class)) {
      BlockId block = (BlockId) update._1();
      if (!block.isRDD()) continue;
      line.item().text("Block ID", block.name());
      line.object("Status").number("Memory Size", ((BlockStatus) update._2()).memSize()).end().end();
    }
  }
}
