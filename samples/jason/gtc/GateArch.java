package gtc;

import jason.JasonException;
import jason.ReceiverNotFoundException;
import jason.architecture.AgArch;
import jason.asSemantics.Message;
import jason.asSyntax.Atom;
import jason.asSyntax.ListTerm;
import jason.asSyntax.Literal;
import jason.asSyntax.NumberTermImpl;
import jason.asSyntax.Plan;
import jason.asSyntax.StringTerm;
import jason.asSyntax.Term;
import jason.infra.local.BaseLocalMAS;
import jason.infra.local.LocalAgArch;
import java.io.IOException;
import java.io.Reader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;

/**
 * A Jason agent architecture that asks gtc before every `.send` and `.broadcast`. All the agents of
 * a JVM share one gate. docs/guides/jason.md describes the settings and the events.
 */
public class GateArch extends AgArch {
  private static final long serialVersionUID = 1L;
  private static final Path SETTINGS = Path.of("gtc.properties");

  /** Held from a question to its delivery, so that mailboxes fill in the order that gtc judged. */
  private static final Object ORDER = new Object();
  /** The copies of the broadcast that this thread is making, if it is making one. */
  private static final ThreadLocal<List<Message>> COPIES = new ThreadLocal<>();
  private static Gate gate;

  /** Jason only logs an exception from here, so each message checks for the gate again. */
  @Override
  public void init() throws IOException {
    gate();
  }

  @Override
  public void sendMsg(Message message) throws Exception {
    if (COPIES.get() != null) {
      COPIES.get().add(message);
      return;
    }
    try {
      requireLocal();
      // gtc must not count a message that Jason cannot deliver.
      String receiver = message.getReceiver();
      if (BaseLocalMAS.getRunner().getAg(receiver) != null) {
        deliver(event(message, receiver), List.of(message));
      } else if (isRunning()) {
        throw new ReceiverNotFoundException("there is no agent " + receiver, receiver);
      }
    } catch (JasonException error) {
      // A `.send` that waits for its reply has suspended the intention already.
      getTS().getC().removePendingIntention(message.getMsgId());
      throw error;
    }
  }

  /**
   * Jason broadcasts by calling sendMsg with a copy for each receiver. The copies are held back
   * there, so that gtc judges them as one event, and all of them are delivered or none.
   */
  @Override
  public void broadcast(Message message) throws Exception {
    requireLocal();
    List<Message> copies = new ArrayList<>();
    COPIES.set(copies);
    try {
      super.broadcast(message);
    } finally {
      COPIES.remove();
    }
    if (!copies.isEmpty()) {
      deliver(event(message, copies.stream().map(Message::getReceiver).sorted().toList()), copies);
    }
  }

  private void deliver(Map<String, Object> event, List<Message> copies) throws Exception {
    synchronized (ORDER) {
      event.put("time", Instant.now().toString());
      Finding answer;
      try {
        answer = gate().ask(event);
      } catch (IOException error) {
        throw new JasonException(error.getMessage(), new Atom("gtc_unavailable"), error);
      }
      if (!answer.allows()) {
        getTS().getLogger().warning(
            "gtc stopped " + event.get("content") + " to " + event.get("to"));
        throw new JasonException(answer.explanation(), new Atom("gtc_refused"));
      }
      for (Message copy : copies) {
        super.sendMsg(copy);
      }
    }
  }

  /** Other infrastructures broadcast without sendMsg, and may spread the agents over JVMs. */
  private void requireLocal() throws JasonException {
    AgArch last = this;
    while (last.getNextAgArch() != null) {
      last = last.getNextAgArch();
    }
    if (!(last instanceof LocalAgArch)) {
      throw new JasonException(
          "the gate needs Jason's Local infrastructure", new Atom("gtc_unavailable"));
    }
  }

  private Map<String, Object> event(Message message, Object receivers) {
    Object content = message.getPropCont();
    Map<String, Object> event = new LinkedHashMap<>();
    if (content instanceof Literal literal && literal.isLiteral() && !literal.isVar()
        && !(literal instanceof Plan)) {
      String space = literal.getNS().equals(Literal.DefaultNS) ? "" : literal.getNS() + "::";
      event.put("label", space + (literal.negated() ? "~" : "") + literal.getFunctor());
      event.put("args", literal.hasTerm() ? values(literal.getTerms()) : List.of());
    } else {
      event.put("label", message.getIlForce());
      event.put("args", Arrays.asList(value(content)));
    }
    event.put("from", getAgName());
    event.put("to", receivers);
    event.put("performative", message.getIlForce());
    event.put("content", String.valueOf(content));
    return event;
  }

  private static List<Object> values(List<Term> terms) {
    return terms.stream().map(GateArch::value).toList();
  }

  private static Object value(Object object) {
    if (!(object instanceof Term term)) {
      return String.valueOf(object);
    }
    if (term.isVar()) {
      return null;
    }
    if (term instanceof NumberTermImpl number && Double.isFinite(number.solve())) {
      // Jason has only doubles, and a spec's `int` needs a whole number.
      double real = number.solve();
      if (real == Math.rint(real) && Math.abs(real) < 0x1p63) {
        return (long) real;
      }
      return real;
    }
    if (term instanceof StringTerm string) {
      return string.getString();
    }
    if (term instanceof ListTerm list && list.getTail() == null) {
      return values(list.getAsList());
    }
    String text = term.toString();
    return text.equals("true") || text.equals("false") ? Boolean.valueOf(text) : text;
  }

  private static synchronized Gate gate() throws IOException {
    if (gate == null) {
      gate = startGate();
      Runtime.getRuntime().addShutdownHook(new Thread(GateArch::closeGate));
    }
    return gate;
  }

  private static Gate startGate() throws IOException {
    Properties settings = new Properties();
    if (Files.exists(SETTINGS)) {
      try (Reader reader = Files.newBufferedReader(SETTINGS)) {
        settings.load(reader);
      }
    }
    settings.putAll(System.getProperties());
    String spec = settings.getProperty("gtc.spec", "").strip();
    if (spec.isEmpty()) {
      throw new IOException("no spec is named: set gtc.spec in " + SETTINGS.toAbsolutePath());
    }
    String seconds = settings.getProperty("gtc.timeout", "10").strip();
    if (!seconds.matches("[1-9]\\d{0,8}")) {
      throw new IOException("gtc.timeout must be a whole number of seconds, not " + seconds);
    }
    String options = settings.getProperty("gtc.options", "").strip();
    return Gate.start(settings.getProperty("gtc.program", "gtc").strip(), spec,
        options.isEmpty() ? List.of() : List.of(options.split("\\s+")),
        Duration.ofSeconds(Long.parseLong(seconds)), finding -> report(finding.json()));
  }

  private static synchronized void closeGate() {
    try {
      gate.close();
    } catch (IOException error) {
      report(error.getMessage());
    }
  }

  /** Java's loggers shut down with the JVM, which is just when the summary comes. */
  private static void report(String text) { System.err.println("[gtc] " + text); }
}
