#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

namespace pacer {

/// Interfaces use this type. Flat arrays and numeric kernels use plain numbers whose names end in `_s`.
using Seconds = std::chrono::duration<double>;

/// Seconds since 1970, UTC.
using UnixTime = double;

inline constexpr double bytes_per_mb = 1e6;
inline constexpr double mb_per_gib = 1073.741824;

/// `90`, `90s`, `45m`, `1h30m`, `2 hours`. Nothing for any other text.
[[nodiscard]] std::optional<Seconds> parse_duration(std::string_view text);

/// `500MB`, `2GiB` or `4g`, in units of 10^6 bytes. A bare number counts in `bare_unit_mb`.
[[nodiscard]] std::optional<double> parse_size_mb(std::string_view text, double bare_unit_mb = 1);

[[nodiscard]] std::string format_duration(Seconds time);
[[nodiscard]] std::string format_size(double mb);
[[nodiscard]] std::string format_money(double amount);
/// With its unit, unless that is empty.
[[nodiscard]] std::string format_cost(double amount, const std::string& unit);

/// RFC 3339, UTC.
[[nodiscard]] std::string format_time(UnixTime time);
[[nodiscard]] std::optional<UnixTime> parse_time(std::string_view text);

}  // namespace pacer
