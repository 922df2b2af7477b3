#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "advise/services.h"
#include "io/bytes.h"

namespace pacer {

/// A driver's events while its run lasts, for the pacer that takes it over. A driver forgets what pacer has
/// acknowledged.
class Spool {
 public:
  virtual ~Spool() = default;

  /// Of an earlier pacer.
  [[nodiscard]] virtual long events_found() const = 0;
  /// Null if there are none.
  [[nodiscard]] virtual std::unique_ptr<Stream> take_found() = 0;

  /// With no lines, it only catches up. False from the first lasting failure on. Throws LeaseLost.
  virtual bool append(std::string_view lines, long count) = 0;
  /// The latest ones, which the driver should keep because they are not stored yet.
  [[nodiscard]] virtual long events_owed() const { return 0; }
};

/// Keeps the whole lines that an earlier pacer left there.
[[nodiscard]] std::unique_ptr<Spool> spool_in_file(const std::filesystem::path& path);

/// In the store if that is shared, else in a file. Only the holder of the run's lease may open it.
[[nodiscard]] std::unique_ptr<Spool> open_spool(const Services& services, const std::string& run);

/// A shared store drops its own at the run's end.
void remove_spool_file(const std::filesystem::path& home, const std::string& run);

}  // namespace pacer
