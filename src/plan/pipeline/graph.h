#pragma once

#include <optional>
#include <string>
#include <vector>

namespace pacer::pipeline {

/// A step and those that it waits for, as a user wrote them.
struct NamedStep {
  std::string name;
  std::vector<std::string> after;
  std::string where;
};

/// Steps are known by their indexes.
class Graph {
 public:
  Graph() = default;
  /// Throws InputError for an unknown name or a circle. The names differ.
  explicit Graph(const std::vector<NamedStep>& steps);

  [[nodiscard]] int size() const { return static_cast<int>(names_.size()); }
  [[nodiscard]] const std::string& name(int step) const { return names_[step]; }
  [[nodiscard]] std::vector<std::string> names(const std::vector<int>& steps) const;
  [[nodiscard]] std::optional<int> find(const std::string& name) const;
  [[nodiscard]] const std::vector<int>& after(int step) const { return after_[step]; }
  [[nodiscard]] const std::vector<int>& followers(int step) const { return followers_[step]; }
  /// Each comes after all that it waits for.
  [[nodiscard]] const std::vector<int>& order() const { return order_; }
  /// The number of steps on its longest path.
  [[nodiscard]] int depth() const;

  /// Neither has the step itself.
  [[nodiscard]] std::vector<bool> upstream_of(int step) const { return reached(step, after_); }
  [[nodiscard]] std::vector<bool> downstream_of(int step) const { return reached(step, followers_); }

 private:
  using Edges = std::vector<std::vector<int>>;

  [[nodiscard]] static std::vector<bool> reached(int step, const Edges& edges);
  void put_in_order();
  [[noreturn]] void refuse_the_circle(const std::vector<NamedStep>& steps) const;

  std::vector<std::string> names_;
  Edges after_;
  Edges followers_;
  std::vector<int> order_;
};

/// From `extract > left, right; left, right > publish`. Throws InputError at `where`.
[[nodiscard]] Graph parse_graph(const std::string& text, const std::string& where);

}  // namespace pacer::pipeline
