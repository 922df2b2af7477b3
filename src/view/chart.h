#pragma once

#include <string>
#include <vector>

namespace pacer {

struct ChartPoint {
  double x = 0;
  double y = 0;
  std::string label;
  bool chosen = false;
};

struct Chart {
  std::string title;
  std::string x_name;
  std::string y_name;
  std::string (*format_x)(double);
  std::string (*format_y)(double);
  std::vector<ChartPoint> points;  ///< At least one.
  bool joined = false;             ///< By a line, in their order.
};

[[nodiscard]] std::vector<std::string> as_text(const Chart& chart);
[[nodiscard]] std::string as_svg(const Chart& chart);

/// `text` as it stands in an element or an attribute, of SVG or HTML.
[[nodiscard]] std::string xml_text(const std::string& text);

/// The start of a picture that is 780 wide, up to its title.
[[nodiscard]] std::string svg_opening(double height, const std::string& title);
[[nodiscard]] std::string svg_text(double x, double y, const char* anchor, const std::string& words);

}  // namespace pacer
