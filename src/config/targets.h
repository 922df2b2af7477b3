#pragma once

#include <string>

#include "config/providers.h"

namespace pacer {

inline const std::string local_target = "local";

/// Throws InputError, with the line, for a key that is unknown, missing or malformed.
[[nodiscard]] Target target_named(const std::string& name, const RawRequest& raw, LocalWorkers local = {});

/// --node-cores.
[[nodiscard]] std::optional<int> read_node_cores(Form& form);
/// --node-cpu.
[[nodiscard]] Given<double> read_node_cpu(Form& form);

[[nodiscard]] std::vector<OptionKind> target_keys(const ProviderKind& kind);

/// For the reference, which cannot be made while a key lacks one.
[[nodiscard]] const std::string& meaning_of_target_key(const std::string& key);

}  // namespace pacer
