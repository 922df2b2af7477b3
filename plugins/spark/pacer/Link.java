package pacer;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.util.concurrent.TimeUnit;

/** Reports to pacer about once a second, on a thread of its own, and hands each answer on. */
final class Link {
  private static final long RETRY_MS = 1000;

  /** Called on the link's thread, and must not block it. */
  interface Follower {
    void answered(Answer answer);

    void failed(Failure failure);
  }

  private final Endpoint endpoint;
  private final Report report;
  private final EventQueue queue;
  private Thread thread;
  private long heard;
  private long term;
  private boolean toldOfDrops;
  private volatile boolean delivered;
  private volatile boolean refused;

  Link(Endpoint endpoint, Report report, EventQueue queue) {
    this.endpoint = endpoint;
    this.report = report;
    this.queue = queue;
  }

  /** The first call, which has no events. */
  Answer greet() throws Failure, IOException, InterruptedException {
    return call(new EventQueue.Batch());
  }

  void start(Answer first, Follower follower, Runnable beforeEachCall) {
    thread = Threads.named("link").newThread(() -> {
      try {
        queue.awaitBatch(first.pauseMs);
        while (!delivered && !refused) {
          beforeEachCall.run();
          reportAndPause(follower);
        }
      } catch (InterruptedException outOfTime) {
        // Only finish() interrupts, and it tells the user.
      } catch (Throwable error) {
        refused = true;
        follower.failed(new Failure("the link to pacer broke: " + error, "", true));
      } finally {
        queue.discard();
        endpoint.close();
      }
    });
    thread.start();
  }

  /** Waits at most that long for what is left in the closed queue to be sent. */
  void finish(long ms) throws InterruptedException {
    thread.join(ms);
    thread.interrupt();
    if (!delivered && !refused) Log.warn("pacer did not get the end of this job, and may not learn from it");
  }

  private void reportAndPause(Follower follower) throws IOException, InterruptedException {
    EventQueue.Batch batch = queue.peek();
    try {
      Answer answer = call(batch);
      queue.forgetBefore(answer.next);
      boolean allStored = answer.next >= batch.first + batch.lines.size();
      delivered = batch.isLast && allStored;
      follower.answered(answer);
      if (allStored) {
        queue.awaitBatch(answer.pauseMs);
      } else {
        TimeUnit.MILLISECONDS.sleep(Math.min(answer.pauseMs, RETRY_MS));
      }
    } catch (Failure failure) {
      refused = failure.isFinal;
      follower.failed(failure);
      if (!refused) TimeUnit.MILLISECONDS.sleep(RETRY_MS);
    }
  }

  private Answer call(EventQueue.Batch batch) throws Failure, IOException, InterruptedException {
    if (batch.dropped > 0 && !toldOfDrops) {
      toldOfDrops = true;
      Log.warn("events came faster than pacer took them, and some are lost; the job is none the worse");
    }
    Answer answer = endpoint.call(report.body(batch, heard, term));
    term = answer.term;
    if (answer.next < batch.first) throw new Failure("pacer has lost events that it had stored", "", true);
    for (JsonNode notice : answer.notices) {
      heard++;
      if (notice.path("level").asText().equals("warning")) {
        Log.warn(notice.path("text").asText());
      } else {
        Log.info(notice.path("text").asText());
      }
    }
    return answer;
  }
}
