#include "view/chart.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/text.h"

namespace pacer {
namespace {

struct Axis {
  Axis(const Chart& chart, double ChartPoint::*field) {
    const auto [low, high] = std::ranges::minmax(chart.points, {}, field);
    least = low.*field;
    span = high.*field > least ? high.*field - least : std::max(1e-9, 0.1 * std::abs(least));
  }

  [[nodiscard]] double share(double value) const { return (value - least) / span; }
  [[nodiscard]] double at(double share) const { return least + share * span; }

  double least = 0;
  double span = 1;
};

}  // namespace

std::string xml_text(const std::string& text) {
  std::string escaped;
  for (const char letter : printable(text))
    escaped += contains("<>&\"'", {&letter, 1}) ? fmt::format("&#{};", int{letter}) : std::string{letter};
  return escaped;
}

std::vector<std::string> as_text(const Chart& chart) {
  constexpr int width = 56;
  constexpr int height = 10;
  const Axis x{chart, &ChartPoint::x};
  const Axis y{chart, &ChartPoint::y};
  std::vector<std::string> grid(height, std::string(width, ' '));
  for (const ChartPoint& point : chart.points) {
    char& cell =
        grid[std::lround((1 - y.share(point.y)) * (height - 1))][std::lround(x.share(point.x) * (width - 1))];
    if (cell != '@') cell = point.chosen ? '@' : 'o';
  }
  std::vector<std::string> lines = {fmt::format("{:>10}", chart.y_name)};
  for (int row = 0; row < height; ++row) {
    const std::string tick = row % 3 == 0 ? chart.format_y(y.at(1 - row / (height - 1.0))) : "";
    lines.push_back(
        fmt::format("{:>10} |{}", tick, grid[row].substr(0, grid[row].find_last_not_of(' ') + 1)));
  }
  lines.push_back(fmt::format("{:>10} +{:-<{}}", "", "", width));
  lines.push_back(fmt::format("{:>10}  {:<10}{:^{}}{:>10}", "", chart.format_x(x.at(0)), chart.x_name,
                              width - 20, chart.format_x(x.at(1))));
  return lines;
}

std::string svg_text(double x, double y, const char* anchor, const std::string& words) {
  return fmt::format(R"(<text x="{:.1f}" y="{:.1f}" text-anchor="{}">{}</text>)", x, y, anchor,
                     xml_text(words)) +
         "\n";
}

std::string svg_opening(double height, const std::string& title) {
  return fmt::format(
      R"(<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 780 {0}" font-family="sans-serif" font-size="12">)"
      R"(<rect width="780" height="{0}" fill="white"/><g font-size="16">{1}</g>)",
      height, svg_text(390, 26, "middle", title));
}

std::string as_svg(const Chart& chart) {
  constexpr int ticks = 5;
  const Axis x{chart, &ChartPoint::x};
  const Axis y{chart, &ChartPoint::y};
  const auto left = [](double share) { return 100 + 560 * share; };
  const auto top = [](double share) { return 400 - 330 * share; };
  std::string svg = svg_opening(480, chart.title) + svg_text(380, 462, "middle", chart.x_name) +
                    svg_text(20, 52, "start", chart.y_name);
  for (int tick = 0; tick < ticks; ++tick) {
    const double share = tick / (ticks - 1.0);
    svg += fmt::format(R"(<path d="M88 {:.1f}H672M{:.1f} 58V412" stroke="#ddd" fill="none"/>)"
                       "\n",
                       top(share), left(share));
    svg += svg_text(left(share), 432, "middle", chart.format_x(x.at(share))) +
           svg_text(82, top(share) + 4, "end", chart.format_y(y.at(share)));
  }
  std::string line;
  std::string marks;
  std::vector<std::pair<double, double>> labels;
  for (const ChartPoint& point : chart.points) {
    const double at_x = left(x.share(point.x));
    const double at_y = top(y.share(point.y));
    line += fmt::format("{:.1f},{:.1f} ", at_x, at_y);
    marks += fmt::format(R"(<circle cx="{:.1f}" cy="{:.1f}" r="{}" fill="{}"><title>{}</title></circle>)"
                         "\n",
                         at_x, at_y, point.chosen ? 7 : 4, point.chosen ? "#d55e00" : "#0072b2",
                         xml_text(point.label));
    const auto crowded = [&](double label_y) {
      return std::ranges::any_of(labels, [&](const auto& other) {
        return std::abs(other.first - at_x) < 100 && std::abs(other.second - label_y) < 13;
      });
    };
    double label_y = at_y - 6;
    // On a line the neighbours tell what a point is; alone, each needs its name.
    if (chart.joined && !point.chosen && crowded(label_y)) continue;
    while (crowded(label_y)) label_y += 13;
    labels.emplace_back(at_x, label_y);
    marks += svg_text(at_x + 10, label_y, "start", point.label);
  }
  if (chart.joined) svg += R"(<polyline fill="none" stroke="#0072b2" points=")" + line + "\"/>\n";
  return svg + marks + "</svg>\n";
}

}  // namespace pacer
