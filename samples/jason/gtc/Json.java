package gtc;

import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The JSON that the gate needs. Text or a value that is not JSON is an illegal argument. */
final class Json {
  private static final Pattern WORD =
      Pattern.compile("true|false|null|-?\\d+(\\.\\d+)?([eE][-+]?\\d+)?");

  private final String text;
  private int position;

  private Json(String text) { this.text = text; }

  /** Writes maps, collections, strings, numbers, booleans and null, as one line of ASCII. */
  static String write(Object value) {
    if (value instanceof Map<?, ?> map) {
      StringJoiner members = new StringJoiner(",", "{", "}");
      map.forEach((key, item) -> members.add(quote(key.toString()) + ":" + write(item)));
      return members.toString();
    }
    if (value instanceof Collection<?> collection) {
      StringJoiner items = new StringJoiner(",", "[", "]");
      collection.forEach(item -> items.add(write(item)));
      return items.toString();
    }
    if (value instanceof String string) {
      return quote(string);
    }
    if (value == null || value instanceof Boolean
        || (value instanceof Number number && Double.isFinite(number.doubleValue()))) {
      return String.valueOf(value);
    }
    throw new IllegalArgumentException("JSON has no value for " + value);
  }

  private static String quote(String string) {
    StringBuilder quoted = new StringBuilder("\"");
    for (char letter : string.toCharArray()) {
      if (letter < ' ' || letter > '~' || letter == '"' || letter == '\\') {
        quoted.append(String.format("\\u%04x", (int) letter));
      } else {
        quoted.append(letter);
      }
    }
    return quoted.append('"').toString();
  }

  /** Reads one object. Every number in it becomes a Double. */
  static Map<String, Object> readObject(String text) {
    Json reader = new Json(text);
    reader.expect('{');
    Map<String, Object> object = reader.members();
    if (!text.substring(reader.position).isBlank()) {
      throw reader.fault();
    }
    return object;
  }

  private Object value() {
    if (take('{')) {
      return members();
    }
    if (take('[')) {
      return items();
    }
    if (take('"')) {
      return string();
    }
    Matcher word = WORD.matcher(text).region(position, text.length());
    if (!word.lookingAt()) {
      throw fault();
    }
    position = word.end();
    if (word.group().equals("null")) {
      return null;
    }
    if (Character.isLetter(word.group().charAt(0))) {
      return Boolean.valueOf(word.group());
    }
    return Double.valueOf(word.group());
  }

  private Map<String, Object> members() {
    Map<String, Object> members = new LinkedHashMap<>();
    while (!take('}')) {
      if (!members.isEmpty()) {
        expect(',');
      }
      expect('"');
      String key = string();
      expect(':');
      members.put(key, value());
    }
    return members;
  }

  private List<Object> items() {
    List<Object> items = new ArrayList<>();
    while (!take(']')) {
      if (!items.isEmpty()) {
        expect(',');
      }
      items.add(value());
    }
    return items;
  }

  private String string() {
    StringBuilder string = new StringBuilder();
    for (char letter = next(); letter != '"'; letter = next()) {
      string.append(letter == '\\' ? escaped() : letter);
    }
    return string.toString();
  }

  private char escaped() {
    char letter = next();
    if (letter == 'u') {
      return (char) Integer.parseInt(new String(new char[] {next(), next(), next(), next()}), 16);
    }
    int index = "\"\\/bfnrt".indexOf(letter);
    if (index < 0) {
      throw fault();
    }
    return "\"\\/\b\f\n\r\t".charAt(index);
  }

  private char next() {
    if (position == text.length()) {
      throw fault();
    }
    return text.charAt(position++);
  }

  /** Passes over blanks, and then over the mark if it is next. */
  private boolean take(char mark) {
    while (position < text.length() && Character.isWhitespace(text.charAt(position))) {
      position++;
    }
    boolean isNext = position < text.length() && text.charAt(position) == mark;
    if (isNext) {
      position++;
    }
    return isNext;
  }

  private void expect(char mark) {
    if (!take(mark)) {
      throw fault();
    }
  }

  private IllegalArgumentException fault() {
    return new IllegalArgumentException("this is not a JSON object: " + text);
  }
}
