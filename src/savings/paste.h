#pragma once

#include <string>
#include <vector>

#include "savings/appraisal.h"

namespace pacer::savings {

struct PasteKind {
  PasteForm form;
  std::string name;
  std::string summary;  ///< Where the text goes.
};

[[nodiscard]] const std::vector<PasteKind>& paste_kinds();
[[nodiscard]] const PasteKind& paste_kind(PasteForm form);

/// Empty if that form can say none of them. No name of a job or a stage is in it.
[[nodiscard]] std::string text_to_paste(const Changes& changes, PasteForm form);

}  // namespace pacer::savings
