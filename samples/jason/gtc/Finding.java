package gtc;

import java.util.List;
import java.util.Map;
import java.util.Set;

/** A line that `gtc monitor` printed: its text, and the values of its JSON object. */
public record Finding(String json, Map<String, Object> values) {
  private static final Set<String> ANSWERS =
      Set.of("accepted", "violation", "undecided", "malformed", "skipped");

  public String kind() { return String.valueOf(values.get("kind")); }

  /** Whether the message may be sent. gtc skips only what an option tells it to leave alone. */
  public boolean allows() { return kind().equals("accepted") || kind().equals("skipped"); }

  /** The message and its notes, or the whole line if it has no message. */
  public String explanation() {
    if (!(values.get("message") instanceof String message)) {
      return json;
    }
    StringBuilder text = new StringBuilder(message);
    if (values.get("notes") instanceof List<?> notes) {
      notes.forEach(note -> text.append("; ").append(note));
    }
    return text.toString();
  }

  boolean isAnswer() {
    return ANSWERS.contains(kind()) && !"deadline".equals(values.get("reason"));
  }
}
