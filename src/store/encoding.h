#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "core/run_digest.h"

/// How structured values stand in the store's columns.
namespace pacer {

/// CBOR with named fields, compressed with zstd. A field that an older pacer did not write keeps its default.
[[nodiscard]] std::string encode_trace(const Trace& trace);
[[nodiscard]] Trace decode_trace(std::string_view bytes);

/// JSON.
[[nodiscard]] std::string encode(const std::map<std::string, double>& values);
[[nodiscard]] std::map<std::string, double> decode_map(const std::string& text);
[[nodiscard]] std::string encode(const RunDigest& digest);
[[nodiscard]] RunDigest decode_digest(const std::string& text);
[[nodiscard]] std::string encode(const std::vector<double>& values);
[[nodiscard]] std::vector<double> decode_list(const std::string& text);

}  // namespace pacer
