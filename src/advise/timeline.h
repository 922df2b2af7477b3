#pragma once

#include <optional>
#include <string>
#include <vector>

#include "store/store.h"

namespace pacer {

/// Which stage each executor worked on, and when. Times count from the application's start.
struct StageTimeline {
  struct Spell {
    int stage = 0;  ///< Its id.
    double start_s = 0;
    double end_s = 0;
  };
  struct Lane {
    std::string executor;
    double added_s = 0;
    double removed_s = 0;
    bool was_lost = false;
    std::vector<Spell> spells;
  };
  struct NamedStage {
    Spell spell;
    std::string name;
    int tasks = 0;
  };

  double end_s = 0;
  std::vector<NamedStage> stages;
  std::vector<Lane> lanes;
  int lanes_left_out = 0;
};

/// By pacer's id or an application's. Nothing if no log of it is stored.
[[nodiscard]] std::optional<StageTimeline> timeline_of_run(const std::string& id, const Store& store);

}  // namespace pacer
