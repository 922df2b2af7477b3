#include <fmt/core.h>

#include "core/text.h"
#include "view/chart.h"
#include "view/pipeline_views.h"

namespace pacer {
namespace {

constexpr double chart_left = 170;
constexpr double chart_width = 480;
constexpr double chart_top = 56;
constexpr double row_height = 26;
constexpr int gantt_ticks = 4;
constexpr size_t longest_label = 24;

double span_of(const pipeline::PlannedPipeline& planned) {
  return std::max({1e-3, planned.workflow.deadline_s, planned.schedule.upper_s, planned.schedule.time_s});
}

/// Cut between letters, not inside one.
std::string label_of(const std::string& name) {
  size_t size = std::min(name.size(), longest_label);
  while (size < name.size() && (static_cast<unsigned char>(name[size]) & 0xc0) == 0x80) ++size;
  return size < name.size() ? name.substr(0, size) + "…" : name;
}

}  // namespace

std::string cluster_in_words(const pipeline::PlannedPipeline& planned, int step) {
  const pipeline::Step& own = planned.workflow.steps[step];
  const pipeline::Choice& choice = own.choices[planned.schedule.steps[step].choice];
  if (own.is_guess) return "no history";
  if (choice.nodes == 0) return choice.time_s > 0 ? "a command" : "done";
  const std::string& type = own.type_of(choice).name;
  if (type.empty()) return counted(choice.nodes, own.engine.empty() ? "executor" : "node");
  return fmt::format("{} x {}{}", choice.nodes, type,
                     planned.schedule.steps[step].kept_from >= 0 ? ", kept" : "");
}

std::string gantt_row(const pipeline::PlannedPipeline& planned, int step, int width) {
  const pipeline::Placed& placed = planned.schedule.steps[step];
  const auto column = [&](double time_s) {
    return static_cast<size_t>(std::lround(std::clamp(time_s / span_of(planned), 0.0, 1.0) * (width - 1)));
  };
  std::string row(width, ' ');
  const auto draw = [&](double from_s, double to_s, char mark) {
    for (size_t at = column(from_s); at < column(to_s); ++at) row[at] = mark;
  };
  draw(placed.start_s, placed.start_s + placed.boot_s, '-');
  draw(placed.start_s + placed.boot_s, placed.end_s, '#');
  draw(placed.end_s, placed.share_s, '.');
  if (placed.end_s > placed.start_s && !contains(row, "#")) row[column(placed.start_s)] = '#';
  row[column(planned.workflow.deadline_s)] = '|';
  return row;
}

std::string gantt_svg(const pipeline::PlannedPipeline& planned) {
  const pipeline::Schedule& schedule = planned.schedule;
  const double bottom = chart_top + row_height * static_cast<double>(schedule.order.size());
  const auto x_of = [&](double time_s) {
    return chart_left + chart_width * std::max(0.0, time_s) / span_of(planned);
  };
  std::string svg = svg_opening(
      bottom + 64,
      fmt::format("About {}, at most {}, for {}", format_duration(Seconds{schedule.time_s}),
                  format_duration(Seconds{schedule.upper_s}), format_cost(schedule.cost, planned.cost_unit)));
  const auto add_line = [&](double time_s, const char* colour) {
    svg +=
        fmt::format(R"(<path d="M{:.1f} {}V{}" stroke="{}"/>)", x_of(time_s), chart_top - 6, bottom, colour);
  };
  for (int tick = 0; tick <= gantt_ticks; ++tick) {
    const double time_s = span_of(planned) * tick / gantt_ticks;
    add_line(time_s, "#ddd");
    svg += svg_text(x_of(time_s), bottom + 18, "middle", format_duration(Seconds{time_s}));
  }
  double top = chart_top;
  for (const int step : schedule.order) {
    const pipeline::Placed& placed = schedule.steps[step];
    const auto add_bar = [&](double from_s, double to_s, const char* colour) {
      if (to_s > from_s)
        svg += fmt::format(R"(<rect x="{:.1f}" y="{}" width="{:.1f}" height="16" fill="{}"/>)", x_of(from_s),
                           top, x_of(to_s) - x_of(from_s), colour);
    };
    add_bar(placed.end_s, placed.share_s, "#e8eef4");
    add_bar(placed.start_s, placed.start_s + placed.boot_s, "#999");
    add_bar(placed.start_s + placed.boot_s, placed.end_s,
            std::ranges::count(planned.critical_path, step) > 0 ? "#d55e00" : "#0072b2");
    svg += svg_text(chart_left - 8, top + 12, "end", label_of(planned.workflow.graph.name(step))) +
           svg_text(chart_left + chart_width + 8, top + 12, "start", cluster_in_words(planned, step));
    top += row_height;
  }
  add_line(planned.workflow.deadline_s, "black");
  return svg + svg_text(x_of(planned.workflow.deadline_s), chart_top - 10, "middle", "deadline") +
         svg_text(390, bottom + 46, "middle",
                  "Grey: boot. Orange: the critical path. Pale: the rest of a job's share of the time.") +
         "</svg>\n";
}

}  // namespace pacer
