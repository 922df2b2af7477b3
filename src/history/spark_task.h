#pragma once

#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "core/trace.h"

namespace pacer {

struct CachedBlock {
  int rdd = 0;
  double memory_mb = 0;
};

/// A TaskStart or TaskEnd event. Its views are valid until the next one is parsed.
struct SparkTaskEvent {
  int stage = -1;
  int stage_attempt = 0;
  long id = 0;
  int index = -1;
  int partition = -1;
  std::string_view executor;
  std::string_view host;
  std::string_view reason;
  double launch_ms = 0;
  double finish_ms = 0;
  double setup_s = 0;
  double fetch_wait_s = 0;
  StageTotals metrics;
  MemoryPeaks peaks;
  MemoryFault memory_fault = MemoryFault::None;
  std::vector<CachedBlock> cached;
};

/// Task events are nearly all of a log, so they are read in one pass with no document tree.
class SparkTaskParser {
 public:
  SparkTaskParser();
  ~SparkTaskParser();

  /// `line` is followed by Stream::padding readable bytes. Nothing if it is not whole JSON.
  [[nodiscard]] std::optional<SparkTaskEvent> parse(std::string_view line);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace pacer
