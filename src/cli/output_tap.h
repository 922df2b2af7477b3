#pragma once

#include <optional>
#include <string>

#include "cli/output_relay.h"

namespace pacer {

/// Shows the end of what a child writes to one of pacer's own descriptors. A file is read back, and a pipe or
/// a socket gets a relay. A terminal is left alone, and shows nothing.
class OutputTap {
 public:
  explicit OutputTap(int descriptor);

  /// What the child is to write to.
  [[nodiscard]] int inlet() const { return relay_ ? relay_->inlet() : descriptor_; }

  /// Waits until all that has been written has arrived.
  void drain();
  [[nodiscard]] std::string tail() const;

 private:
  int descriptor_;
  std::optional<size_t> file_start_;
  std::optional<OutputRelay> relay_;
};

}  // namespace pacer
