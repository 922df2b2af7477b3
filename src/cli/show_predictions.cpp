#include <fmt/core.h>

#include "cli/commands.h"
#include "cli/output.h"
#include "core/text.h"

namespace pacer {
namespace {

constexpr int timeline_width = 50;

std::string in_words(const Setup& setup) {
  return counted(setup.nodes, "node") + (setup.type.name.empty() ? "" : " of " + setup.type.name) +
         (setup.input_mb ? " with " + format_size(*setup.input_mb) + " of input" : "");
}

/// Darker where the stage keeps more of the cluster busy.
std::string bar_of(const StageSpan& stage, Seconds total) {
  const int from = std::min(timeline_width - 1, static_cast<int>(timeline_width * (stage.start / total)));
  const int to = std::max(from + 1, static_cast<int>(std::lround(timeline_width * (stage.end / total))));
  const char shade = stage.busy_share > 0.7 ? '#' : stage.busy_share > 0.3 ? '=' : '-';
  return "|" + std::string(from, ' ') + std::string(to - from, shade) +
         std::string(std::max(0, timeline_width - to), ' ') + "|";
}

}  // namespace

ExitStatus answer(const PredictRequest& request, Console& console) {
  const Predicted result = predict(request, console.services);
  const bool by_executors = result.predictions.front().executors.has_value();
  Rows rows = {{"type", "nodes", by_executors ? "executors" : "", "input", "time",
                percent(result.confidence) + " bound", ""}};
  for (const auto& [setup, executors, forecast, seen] : result.predictions) {
    rows.push_back({setup.type.label(), std::to_string(setup.nodes),
                    executors ? std::to_string(*executors) : "",
                    setup.input_mb ? format_size(*setup.input_mb) : "", format_duration(forecast.time),
                    format_duration(forecast.upper), seen ? "seen" : ""});
  }
  for (const std::string& note : result.notes) console.terminal.note(note);
  if (console.output.json) {
    print_json(document_of(result));
    return Done;
  }
  print_line(fmt::format("{}, by the model {} from {}, on a cluster that is already up:", result.job,
                         result.model, counted(result.runs, "run")));
  print_table(rows, "lrrrrrl");
  if (const auto& next = result.next_run) {
    print_line(fmt::format("One run on {} (cost {}) would narrow the widest bound to about +{}.",
                           in_words(next->setup), format_cost(next->cost, next->setup.type.cost_unit),
                           percent(next->width_after)));
  }
  return Done;
}

ExitStatus answer(const ReplayRequest& request, Console& console) {
  const Simulated result = simulate(request, console.services);
  Json stages = Json::array();
  Rows rows = {{"stage", "tasks", "start", "end", "busy", ""}};
  for (const StageSpan& stage : result.stages) {
    stages.push_back({{"name", stage.name},
                      {"tasks", stage.tasks},
                      {"start_s", stage.start.count()},
                      {"end_s", stage.end.count()},
                      {"busy_share", stage.busy_share}});
    rows.push_back({shortened(stage.name, 24), std::to_string(stage.tasks), format_duration(stage.start),
                    format_duration(stage.end), percent(stage.busy_share),
                    bar_of(stage, std::max(result.time, Seconds{1e-3}))});
  }
  if (console.output.json) {
    print_json({{"time_s", result.time.count()},
                {"core_seconds", result.core_seconds},
                {"setup", json_of_setup(result.setup)},
                {"stages", stages}});
    return Done;
  }
  print_line(fmt::format("{} on {}: {}, {:.0f} core-seconds", result.job, in_words(result.setup),
                         format_duration(result.time), result.core_seconds));
  print_table(rows, "lrrrrl");
  return Done;
}

}  // namespace pacer
