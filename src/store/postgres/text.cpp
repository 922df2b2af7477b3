#include "store/postgres/text.h"

#include <unicode/unistr.h>
#include <unicode/utf8.h>

namespace pacer {
namespace {

constexpr UChar32 first_stand_in = 0x10FE00;

bool is_stand_in(UChar32 character) { return character >> 8 == first_stand_in >> 8; }

/// Negative for bytes that are no character.
UChar32 next_character(std::string_view text, size_t& at) {
  UChar32 character = 0;
  U8_NEXT(text.data(), at, text.size(), character);
  return character;
}

}  // namespace

std::string to_postgres_text(std::string_view bytes) {
  std::string text;
  for (size_t from = 0, to = 0; from < bytes.size(); from = to) {
    const UChar32 character = next_character(bytes, to);
    const std::string_view own = bytes.substr(from, to - from);
    if (character > 0 && !is_stand_in(character)) {
      text += own;
      continue;
    }
    for (const unsigned char byte : own) icu::UnicodeString{first_stand_in + byte}.toUTF8String(text);
  }
  return text;
}

std::string from_postgres_text(std::string_view text) {
  std::string bytes;
  for (size_t from = 0, to = 0; from < text.size(); from = to) {
    const UChar32 character = next_character(text, to);
    if (is_stand_in(character))
      bytes += static_cast<char>(character - first_stand_in);
    else
      bytes += text.substr(from, to - from);
  }
  return bytes;
}

}  // namespace pacer
