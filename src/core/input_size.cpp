#include "core/input_size.h"

#include <array>

namespace pacer {
namespace {

bool counts_its_bytes(const Trace& trace) {
  double records = 0;
  double uncounted = 0;
  for (const Stage& stage : trace.stages) {
    if (stage.cache_source >= 0) continue;
    records += stage.totals.input_records;
    uncounted += stage.totals.input_mb == 0 ? stage.totals.input_records : 0;
  }
  return 2 * uncounted <= records;
}

}  // namespace

std::optional<double> input_mb_by(InputMeasure measure, const Trace& trace) {
  double mb = 0;
  if (measure == InputMeasure::Files) mb = trace.files_mb;
  if (measure == InputMeasure::Counted && counts_its_bytes(trace)) mb = input_mb_of(trace);
  return mb > 0 ? std::optional{mb} : std::nullopt;
}

void put_on_one_measure(std::vector<PastRun>& runs) {
  const PastRun* standard = nullptr;
  for (const PastRun& run : runs) {
    if (run.trace && run.input_mb && (standard == nullptr || run.input_measure >= standard->input_measure))
      standard = &run;
  }
  if (standard == nullptr) return;
  const std::optional<double> counted_mb = input_mb_by(InputMeasure::Counted, *standard->trace);
  const std::optional<double> files_mb = input_mb_by(InputMeasure::Files, *standard->trace);
  for (PastRun& run : runs) {
    if (run.input_measure == InputMeasure::Unstated || run.input_measure >= standard->input_measure) continue;
    std::optional<double> standard_mb = run.input_measure == InputMeasure::Files ? files_mb : counted_mb;
    if (!standard_mb && run.trace) {
      run.input_mb = input_mb_by(InputMeasure::Counted, *run.trace);
      standard_mb = counted_mb;
    }
    run.input_mb = run.input_mb && standard_mb
                       ? std::optional{*run.input_mb / *standard_mb * *standard->input_mb}
                       : std::nullopt;
    run.input_measure = standard->input_measure;
  }
}

std::string name_of(InputMeasure measure) {
  constexpr std::array names = {"", "counted", "files", "given"};
  return names.at(static_cast<size_t>(measure));
}

}  // namespace pacer
