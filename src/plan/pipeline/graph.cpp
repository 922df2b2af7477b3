#include "plan/pipeline/graph.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "core/errors.h"
#include "core/text.h"

namespace pacer::pipeline {
namespace {

constexpr size_t most_steps = 5000;
constexpr size_t most_edges = 200'000;

/// A name that is no step's may be several, or in another letter case.
class NameIndex {
 public:
  explicit NameIndex(const std::vector<NamedStep>& steps) {
    for (int step = 0; step < std::ssize(steps); ++step) {
      exact_[steps[step].name] = step;
      folded_[lower(trim(steps[step].name))].push_back(step);
    }
  }

  void add_named(const std::string& written, const std::string& where, std::vector<int>& steps) const {
    if (const auto found = exact_.find(written); found != exact_.end()) return steps.push_back(found->second);
    for (const std::string& part : split(written, ',')) {
      if (trim(part).empty()) continue;
      const auto found = folded_.find(lower(trim(part)));
      if (found == folded_.end() || found->second.size() > 1)
        throw InputError(
            {where, fmt::format("no job is named '{}'", trim(part)), "write it as that job's name is"});
      steps.push_back(found->second.front());
    }
  }

 private:
  std::map<std::string, int> exact_;
  std::map<std::string, std::vector<int>> folded_;
};

[[noreturn]] void refuse_its_size(const std::string& where) {
  throw InputError({where,
                    fmt::format("a pipeline has at most {} jobs and {} dependencies", most_steps, most_edges),
                    "divide it"});
}

}  // namespace

Graph::Graph(const std::vector<NamedStep>& steps) : after_(steps.size()), followers_(steps.size()) {
  const NameIndex index{steps};
  size_t edges = 0;
  for (int step = 0; step < std::ssize(steps); ++step) {
    names_.push_back(steps[step].name);
    std::vector<int>& earlier = after_[step];
    for (const std::string& name : steps[step].after) index.add_named(name, steps[step].where, earlier);
    std::ranges::sort(earlier);
    earlier.erase(std::unique(earlier.begin(), earlier.end()), earlier.end());
    for (const int other : earlier) followers_[other].push_back(step);
    edges += earlier.size();
    if (names_.size() > most_steps || edges > most_edges) refuse_its_size(steps[step].where);
  }
  put_in_order();
  if (order_.size() < steps.size()) refuse_the_circle(steps);
}

void Graph::put_in_order() {
  std::vector<size_t> waiting;
  for (int step = 0; step < size(); ++step) {
    waiting.push_back(after_[step].size());
    if (waiting.back() == 0) order_.push_back(step);
  }
  for (size_t next = 0; next < order_.size(); ++next) {
    for (const int follower : followers_[order_[next]]) {
      if (--waiting[follower] == 0) order_.push_back(follower);
    }
  }
}

/// Each step that found no place waits for another such, so following those leads round a circle.
void Graph::refuse_the_circle(const std::vector<NamedStep>& steps) const {
  std::vector<bool> is_placed(size());
  for (const int step : order_) is_placed[step] = true;
  std::vector<int> path;
  int step = static_cast<int>(std::find(is_placed.begin(), is_placed.end(), false) - is_placed.begin());
  while (std::ranges::count(path, step) == 0) {
    path.push_back(step);
    step = *std::ranges::find_if(after_[step], [&](int other) { return !is_placed[other]; });
  }
  path.erase(path.begin(), std::ranges::find(path, step));
  path.push_back(step);
  throw InputError({steps[step].where,
                    "jobs wait for each other in a circle: " + join(names(path), " after "),
                    "take one of these out"});
}

std::vector<std::string> Graph::names(const std::vector<int>& steps) const {
  std::vector<std::string> found;
  found.reserve(steps.size());
  for (const int step : steps) found.push_back(names_[step]);
  return found;
}

std::optional<int> Graph::find(const std::string& name) const {
  const auto found = std::ranges::find(names_, name);
  return found == names_.end() ? std::nullopt : std::optional{static_cast<int>(found - names_.begin())};
}

int Graph::depth() const {
  std::vector<int> depths(size(), 1);
  for (const int step : order_) {
    for (const int earlier : after_[step]) depths[step] = std::max(depths[step], depths[earlier] + 1);
  }
  return depths.empty() ? 0 : std::ranges::max(depths);
}

std::vector<bool> Graph::reached(int step, const Edges& edges) {
  std::vector<bool> is_reached(edges.size());
  for (std::vector<int> open = {step}; !open.empty();) {
    const int from = open.back();
    open.pop_back();
    for (const int to : edges[from]) {
      if (!is_reached[to]) open.push_back(to);
      is_reached[to] = true;
    }
  }
  return is_reached;
}

Graph parse_graph(const std::string& text, const std::string& where) {
  std::vector<NamedStep> steps;
  std::map<std::string, size_t> places;
  size_t edges = 0;
  for (const std::string& chain : split(text, ';')) {
    std::vector<std::string> earlier;
    for (const std::string& group : split(chain, '>')) {
      std::vector<std::string> names;
      for (const std::string& written : split(group, ',')) {
        if (trim(written).empty()) continue;
        names.emplace_back(trim(written));
        if (places.emplace(names.back(), steps.size()).second) steps.push_back({names.back(), {}, where});
        std::ranges::copy(earlier, std::back_inserter(steps[places.at(names.back())].after));
        edges += earlier.size();
        if (edges > most_edges) refuse_its_size(where);
      }
      // Airflow's users write >>.
      if (!names.empty()) earlier = std::move(names);
    }
  }
  if (steps.empty())
    throw InputError({where, "it names no job", "write it like: extract > left, right > publish"});
  return Graph{steps};
}

}  // namespace pacer::pipeline
