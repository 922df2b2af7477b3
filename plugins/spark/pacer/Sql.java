package pacer;

import java.util.List;
import java.util.Properties;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.spark.storage.RDDInfo;

/** What src/history/spark_sql.cpp needs to tell the stages of SQL apart, with none of the user's words in it. */
final class Sql {
  static final String QUERY = "spark.sql.execution.id";
  private static final int MOST_OPERATORS = 64;
  private static final Pattern NUMBER = Pattern.compile("[0-9]{1,9}");
  private static final Pattern OPERATOR = Pattern.compile("WholeStageCodegen \\([0-9]{1,9}\\)|[A-Za-z]{1,40}");

  private Sql() {}

  /** Null for a job outside SQL. */
  static String queryOf(Properties job) {
    String query = job == null ? null : job.getProperty(QUERY);
    return query != null && NUMBER.matcher(query).matches() ? query : null;
  }

  static Set<String> operatorsOf(List<RDDInfo> rdds) {
    Set<String> operators = new TreeSet<>();
    for (RDDInfo rdd : rdds) {
      String operator = rdd.scope().isEmpty() ? null : operatorIn(rdd.scope().get().name());
      if (operator != null && operators.size() < MOST_OPERATORS) operators.add(operator);
    }
    return operators;
  }

  /** The rest of a scope's name may be a table's, or the text of a query to another database. */
  static String operatorIn(String scope) {
    Matcher start = OPERATOR.matcher(scope);
    return start.lookingAt() ? start.group() : null;
  }
}
