#include "view/panels.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <tuple>

#include "core/statistics.h"
#include "core/units.h"
#include "view/chart.h"

namespace pacer {
namespace {

constexpr double plot_left = 90;
constexpr double plot_width = 660;
constexpr double panel_height = 100;
constexpr double panel_pitch = 134;
constexpr double first_panel_top = 84;
constexpr size_t names_in_legend = 7;

/// Okabe and Ito's, which colour-blind readers can tell apart.
constexpr std::array line_colours = {"#0072b2", "#d55e00", "#009e73", "#cc79a7",
                                     "#e69f00", "#56b4e9", "#000000"};

class Drawing {
 public:
  explicit Drawing(const std::vector<Panel>& panels) {
    for (const Panel& panel : panels) {
      for (const Line& line : panel.lines) {
        if (std::ranges::count(names_, line.name) == 0) names_.push_back(line.name);
        for (const auto& [time_s, value] : line.points)
          std::tie(from_s_, until_s_) = std::pair{std::min(from_s_, time_s), std::max(until_s_, time_s)};
      }
    }
    until_s_ = std::max(until_s_, from_s_ + 1e-9);
  }

  [[nodiscard]] std::string legend() const {
    std::string svg;
    for (size_t i = 0; i < std::min(names_in_legend, names_.size()); ++i) {
      const double left =
          plot_left + plot_width * static_cast<double>(i) /
                          static_cast<double>(std::clamp<size_t>(names_.size(), 4, names_in_legend));
      svg += fmt::format(R"(<path d="M{} 46h14" stroke="{}" stroke-width="3"/>)", left, line_colours[i]) +
             svg_text(left + 18, 50, "start", names_[i]);
    }
    return svg;
  }

  [[nodiscard]] std::string panel(const Panel& panel, double top) const {
    double most = panel.levels.empty() ? 1e-9 : count_of(panel.levels) - 1;
    for (const Line& line : panel.lines) {
      for (const auto& [time_s, value] : line.points) most = std::max(most, value);
    }
    const auto height_of = [&](double value) { return top + panel_height * (1 - value / most); };
    std::string svg = svg_text(plot_left, top - 8, "start", panel.name);
    const int ticks = panel.levels.empty() ? 3 : count_of(panel.levels);
    for (int tick = 0; tick < ticks; ++tick) {
      const double value = most * tick / (ticks - 1);
      svg +=
          fmt::format(R"(<path d="M{} {:.1f}h{}" stroke="#ddd"/>)", plot_left, height_of(value), plot_width) +
          svg_text(plot_left - 6, height_of(value) + 4, "end",
                   panel.levels.empty() ? fmt::format("{:.4g}", value) : panel.levels[tick]);
    }
    for (const Line& line : panel.lines) {
      std::string path;
      for (const auto& [time_s, value] : line.points) {
        const char* before = path.empty() ? "M" : line.stepped ? "H" : "L";
        path += fmt::format("{}{:.1f}{}{:.1f}", before, left_of(time_s),
                            line.stepped && !path.empty() ? "V" : " ", height_of(value));
      }
      svg +=
          fmt::format(
              R"(<path d="{}" fill="none" stroke="{}" stroke-width="1.5"/>)", path,
              line_colours[(std::ranges::find(names_, line.name) - names_.begin()) % line_colours.size()]) +
          "\n";
    }
    return svg;
  }

  [[nodiscard]] std::string time_axis(double top) const {
    std::string svg;
    for (int tick = 0; tick <= 5; ++tick) {
      const double time_s = std::lerp(from_s_, until_s_, tick / 5.0);
      svg += svg_text(left_of(time_s), top, "middle", format_duration(Seconds{time_s - from_s_}));
    }
    return svg;
  }

 private:
  [[nodiscard]] double left_of(double time_s) const {
    return plot_left + plot_width * (time_s - from_s_) / (until_s_ - from_s_);
  }

  std::vector<std::string> names_;
  double from_s_ = 1e300;
  double until_s_ = 0;
};

}  // namespace

std::string as_svg(const std::string& title, const std::vector<Panel>& panels) {
  const Drawing drawing{panels};
  const double bottom = first_panel_top + panel_pitch * count_of(panels);
  std::string svg = svg_opening(bottom, title) + drawing.legend();
  for (int index = 0; index < count_of(panels); ++index)
    svg += drawing.panel(panels[index], first_panel_top + panel_pitch * index);
  return svg + drawing.time_axis(bottom - 14) + "</svg>\n";
}

}  // namespace pacer
