package pacer;

import com.fasterxml.jackson.core.JsonGenerator;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import scala.Option;

/** One event being written as a line of JSON. */
final class Line {
  private static final int LONGEST_TEXT = 200;

  private final ByteArrayOutputStream bytes = new ByteArrayOutputStream(512);
  private final JsonGenerator json;

  Line(String event) throws IOException {
    json = Json.MAPPER.getFactory().createGenerator(bytes);
    json.writeStartObject();
    json.writeStringField("Event", event);
  }

  Line number(String name, long value) throws IOException {
    json.writeNumberField(name, value);
    return this;
  }

  /** pacer reads what is missing as zero, and most of a task's metrics are. */
  Line amount(String name, long value) throws IOException {
    return value == 0 ? this : number(name, value);
  }

  Line number(String name, Option<?> value) throws IOException {
    return value.isEmpty() ? this : number(name, ((Number) value.get()).longValue());
  }

  /** pacer keeps no more of a name than this. */
  Line text(String name, String value) throws IOException {
    if (value == null) return this;
    int end = Math.min(value.length(), LONGEST_TEXT);
    if (end < value.length() && Character.isHighSurrogate(value.charAt(end - 1))) end--;
    json.writeStringField(name, value.substring(0, end));
    return this;
  }

  Line text(String name, Option<String> value) throws IOException {
    return value.isEmpty() ? this : text(name, value.get());
  }

  Line flag(String name) throws IOException {
    json.writeBooleanField(name, true);
    return this;
  }

  Line object(String name) throws IOException {
    json.writeObjectFieldStart(name);
    return this;
  }

  Line list(String name) throws IOException {
    json.writeArrayFieldStart(name);
    return this;
  }

  /** Opens an object in a list. */
  Line item() throws IOException {
    json.writeStartObject();
    return this;
  }

  Line item(int value) throws IOException {
    json.writeNumber(value);
    return this;
  }

  /** A list of two, in a list. */
  Line pair(long first, long second) throws IOException {
    json.writeArray(new long[] {first, second}, 0, 2);
    return this;
  }

  /** Closes the innermost object or list. */
  Line end() throws IOException {
    if (json.getOutputContext().inArray()) {
      json.writeEndArray();
    } else {
      json.writeEndObject();
    }
    return this;
  }

  /** Closes all that is open. */
  byte[] finish() throws IOException {
    json.close();
    bytes.write('\n');
    return bytes.toByteArray();
  }
}
