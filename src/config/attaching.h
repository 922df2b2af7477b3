#pragma once

#include <string>

#include "attach/wrapped_run.h"
#include "config/form.h"
#include "config/listening.h"
#include "run/prepare.h"

namespace pacer {

struct AttachRequest {
  WrapRequest wrap;
  Listening listening;  ///< For the drivers' reports.
};

/// --core-price and --gib-price.
[[nodiscard]] Tariff read_tariff(Form& form);

/// The options that only `run --attach` has, with what it takes from those that every `run` has. Throws
/// InputError for an option on the command line that is only for a cluster of pacer's own.
[[nodiscard]] AttachRequest read_attachment(Form& form, const RunRequest& run, const Settings& given);

/// Throws InputError for an option on the command line that only `run --attach` has.
void refuse_attach_options(const Settings& given);

/// The text of a driver's spark.pacer.* settings. An empty one was not given.
struct DriverSettings {
  std::string job;
  std::string deadline;
  std::string input;
  std::string zone;  ///< The driver's own.
  std::string pipeline;
  std::string pipeline_run;
  std::string graph;
};

/// Throws InputError, naming the setting.
[[nodiscard]] AttachedJob job_of_driver(const DriverSettings& settings, const std::string& application,
                                        UnixTime submitted);

}  // namespace pacer
