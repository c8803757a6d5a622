package org.zkfc.status;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.Test;

class RequestThreadsTest {
  @Test
  void theOldestUnfinishedRequestMakesRoom() throws InterruptedException {
    BlockingQueue<Integer> dropped = new LinkedBlockingQueue<>();
    Semaphore started = new Semaphore(0);
    try (RequestThreads threads = new RequestThreads()) {
      for (int i = 0; i <= RequestThreads.MAX_AWAITING_CLIENT + 1; i++) {
        int request = i;
        threads.execute(
            () -> {
              if (request == 0) {
                threads.doneWithClient();
              }
              started.release();
              try {
                Thread.sleep(60_000);
              } catch (InterruptedException e) {
                dropped.add(request);
              }
            });
        assertThat(started.tryAcquire(20, SECONDS)).isTrue();
      }

      assertThat(dropped.poll(20, SECONDS)).isEqualTo(1);
      assertThat(dropped).isEmpty();
    }
  }
}
