package gtc;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.Writer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;

/**
 * Runs `gtc monitor SPEC --verdicts` as a child process, and asks it about one event at a time.
 * Threads may share a gate. gtc's own diagnostics go to this process's standard error.
 *
 * <p>Once gtc has died or missed an answer, nobody knows what state the protocol is in. So the gate
 * ends gtc, and every later question throws too.
 */
public final class Gate implements AutoCloseable {
  private final Process process;
  private final Writer input;
  private final Duration timeout;
  private final Consumer<Finding> listener;
  /** Writes for the callers, since a write to a stalled gtc could block for ever. */
  private final ExecutorService writer = Executors.newSingleThreadExecutor(Gate::daemon);
  /** The answer that a caller waits for. It is completed with null if the gate fails. */
  private final AtomicReference<CompletableFuture<Finding>> awaited = new AtomicReference<>();
  private final AtomicReference<String> failure = new AtomicReference<>();
  /** gtc's exit status, once all its output is read, or null if that could not be done. */
  private final CompletableFuture<Integer> exit = new CompletableFuture<>();
  private boolean isClosed;

  private Gate(Process process, Duration timeout, Consumer<Finding> listener) {
    this.process = process;
    this.input = process.outputWriter(UTF_8);
    this.timeout = timeout;
    this.listener = listener;
  }

  /**
   * Starts gtc. A faulty spec or option shows at the first question.
   *
   * @param options further options of `gtc monitor`, other than --format and --log-format
   * @param timeout how long to wait for each answer; for the first, that includes reading the spec
   * @param listener gets each finding that answers no question, such as a missed deadline or the
   *     summary. It runs on the thread that reads the answers, so it must not call the gate.
   */
  public static Gate start(String program, String spec, List<String> options, Duration timeout,
      Consumer<Finding> listener) throws IOException {
    List<String> command = new ArrayList<>(List.of(
        program, "monitor", spec, "--verdicts", "--format", "json", "--log-format", "jsonl"));
    command.addAll(options);
    Gate gate = new Gate(new ProcessBuilder(command).start(), timeout, listener);
    daemon(gate::read).start();
    return gate;
  }

  /**
   * Returns gtc's answer to an event, which has the keys of a record in a JSON log. An accepted
   * event counts as having happened. An interrupt does not cut the wait short, since gtc may have
   * taken the event already; it stays set for the caller.
   *
   * @throws IOException if there is no answer, in which case the message must not be sent
   */
  public synchronized Finding ask(Map<String, ?> event) throws IOException {
    String line = Json.write(event) + "\n";
    if (isClosed) {
      throw new IOException("the gate is closed");
    }
    CompletableFuture<Finding> answer = new CompletableFuture<>();
    // In this order, a failure on another thread is either seen here or completes the answer.
    awaited.set(answer);
    if (failure.get() == null) {
      writer.execute(() -> write(line));
      Finding finding = await(answer);
      if (finding != null) {
        return finding;
      }
      fail("gtc gave no answer within " + timeout.toMillis() + " ms");
    }
    throw new IOException(failure.get());
  }

  /**
   * Ends the log, and returns once the listener has had the last findings and the summary.
   *
   * @throws IOException if the gate has failed, or gtc does not end in time
   */
  @Override
  public synchronized void close() throws IOException {
    if (isClosed) {
      return;
    }
    isClosed = true;
    String earlier = failure.get();
    writer.execute(this::endInput);
    writer.shutdown();
    if (earlier != null) {
      throw new IOException(earlier);
    }
    Integer status = await(exit);
    // A status of up to 3 is gtc's verdict on the log. A greater one means that it was killed.
    if (status == null || status > 3) {
      fail("gtc did not end within " + timeout.toMillis() + " ms");
      throw new IOException(failure.get());
    }
  }

  private <T> T await(CompletableFuture<T> future) {
    return future.completeOnTimeout(null, timeout.toMillis(), MILLISECONDS).join();
  }

  private void write(String line) {
    try {
      input.write(line);
      input.flush();
    } catch (IOException error) {
      // gtc is gone. The reader reports that, with the exit status.
    }
  }

  private void endInput() {
    try {
      input.close();
    } catch (IOException error) {
      // gtc is gone already.
    }
  }

  /** Copies whole lines. If gtc shared the stream, its lines and this process's could mix. */
  private void relayDiagnostics() {
    try (BufferedReader diagnostics = process.errorReader(UTF_8)) {
      for (String line = diagnostics.readLine(); line != null; line = diagnostics.readLine()) {
        System.err.println(line);
      }
    } catch (IOException error) {
      fail("cannot read gtc's diagnostics: " + error);
    }
  }

  private void read() {
    Thread relay = daemon(this::relayDiagnostics);
    relay.start();
    try (BufferedReader output = process.inputReader(UTF_8)) {
      for (String line = output.readLine(); line != null; line = output.readLine()) {
        dispatch(new Finding(line, Json.readObject(line)));
      }
      int status = process.waitFor();
      relay.join();
      fail("gtc exited with status " + status);
      exit.complete(status);
    } catch (IOException | InterruptedException | RuntimeException error) {
      fail("cannot follow gtc's output: " + error);
      exit.complete(null);
    }
  }

  private void dispatch(Finding finding) throws IOException {
    if (!finding.isAnswer()) {
      listener.accept(finding);
      return;
    }
    // A stray word among the options names a log, and gtc would answer that log's records.
    CompletableFuture<Finding> answer =
        "stdin".equals(finding.values().get("file")) ? awaited.getAndSet(null) : null;
    if (answer == null) {
      throw new IOException("nobody asked for this answer: " + finding.json());
    }
    answer.complete(finding);
  }

  /** Keeps the first reason, ends gtc, and wakes the caller that is waiting. */
  private void fail(String reason) {
    failure.compareAndSet(null, reason);
    // Process.destroyForcibly would also close the pipes, and so wait for a blocked write.
    process.toHandle().destroyForcibly();
    CompletableFuture<Finding> answer = awaited.getAndSet(null);
    if (answer != null) {
      answer.complete(null);
    }
  }

  private static Thread daemon(Runnable task) {
    Thread thread = new Thread(task, "gtc gate");
    thread.setDaemon(true);
    return thread;
  }
}
