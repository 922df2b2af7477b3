#pragma once

#include <map>
#include <optional>

#include "control/service/controller.h"
#include "control/service/queue_guard.h"
#include "control/service/spare_nodes.h"

namespace pacer {

/// When the PI's fractional size becomes a whole number of nodes for the cluster.
enum class Resizing { EveryNode, OnEvents, Strictly };

/// A Response's past, by age in steps. An age that has only ever been zero is left out.
using DelayLine = std::map<int, double>;

/// What is optional is empty until a step first needs it, and again after the plant is fitted anew.
struct FeedbackState {
  std::optional<Plant> plant;
  std::optional<int> refits;

  std::optional<double> size;         ///< The PI's own, without what feedforward adds.
  std::optional<double> smooth_size;  ///< The same, lagging.
  std::optional<double> error_s;
  std::optional<double> worst_error_s;  ///< Either way; it rises at once and fades slowly.
  std::optional<double> clients_at_start;
  std::optional<double> felt_clients;  ///< The clients, lagging as their effect does.

  // For how many steps in a row:
  std::optional<int> steps_away;      ///< the cluster has been far from the plant's operating point;
  std::optional<int> steps_off;       ///< the smoothed size has differed from the cluster's;
  std::optional<int> steps_at_limit;  ///< the most nodes have been too few.

  DelayLine by_nodes;
  DelayLine by_clients;
  DelayLine by_advice;
  QueueState queue;
  SpareState spare;

  void stored_as(auto& fields) {
    fields.part(plant);
    fields.number("refits", refits);
    fields.number("size", size);
    fields.number("smooth", smooth_size);
    fields.number("error", error_s);
    fields.number("worst_error", worst_error_s);
    fields.number("clients_at_start", clients_at_start);
    fields.number("felt_clients", felt_clients);
    fields.number("steps_away", steps_away);
    fields.number("steps_off", steps_off);
    fields.number("steps_at_limit", steps_at_limit);
    fields.each("nodes.", by_nodes);
    fields.each("clients.", by_clients);
    fields.each("advice.", by_advice);
    queue.stored_as(fields);
    spare.stored_as(fields);
  }
};

/// One PI serves all three controllers. It steers a fractional size, and sees the service time as the model
/// says it would be if that size had been applied. So rounding, waiting for an event and feedforward never
/// wind it up or make it cycle. Requires a service time in `seen`.
[[nodiscard]] Decision feedback_step(const ControllerInputs& inputs, Resizing resizing,
                                     const Observation& seen);

}  // namespace pacer
