#include "history/regions.h"

#include <regex>

namespace pacer {

/// By the vendors' patterns and not by a list, so that next year's regions pass too.
bool is_region(const std::string& name) {
  constexpr size_t longest_name = 40;
  static const std::string side = "((north|south)(east|west|central)?|(east|west)(central)?|central)";
  static const std::string amazon =
      "(us|eu|ap|sa|ca|me|af|il|mx|cn|eusc-de)(-gov|-iso[a-z]?)?-" + side + R"(-\d)";
  static const std::string google =
      "(us|europe|asia|australia|northamerica|southamerica|africa|me)-" + side + R"(\d\d?)";
  static const std::string azure =
      side +
      R"((us|europe|asia|india)\d?|(australia|austria|belgium|brazil|canada|chile|china|denmark|france|)" +
      "germany|indonesia|jioindia|israel|italy|japan|korea|malaysia|mexico|newzealand|norway|poland|qatar|"
      "southafrica|" +
      "spain|sweden|switzerland|taiwan|uae|uk)" + side + R"(\d?|usgov[a-z]+)";
  static const std::regex any{amazon + "|" + google + "|" + azure};
  return name.size() <= longest_name && std::regex_match(name, any);
}

}  // namespace pacer
