#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "advise/fitting.h"
#include "predict/assessment.h"

namespace pacer {

/// The last four are given to every run that is read, and to stored copies of those.
struct ImportRequest {
  std::vector<std::string> locations;
  ColumnNames columns;
  std::optional<std::string> job;
  std::optional<std::string> type;
  Parameters parameters;
  std::optional<double> input_mb;
};

struct Imported {
  int imported = 0;
  int already_known = 0;
  int corrected = 0;         ///< Rows among the known that were changed.
  int not_learned_from = 0;  ///< Of all that were read.
  std::vector<std::string> jobs;
  std::vector<Skipped> skipped;
};

/// With `seen`, only new files are read, and it is no error if there are none.
[[nodiscard]] Imported import_runs(const ImportRequest& request, Services& services,
                                   SeenFiles* seen = nullptr);

struct ListJobsRequest {};

struct DescribeJobRequest {
  std::string name;
  PriceSource prices;
  double confidence = Modelling{}.confidence;
};

struct JobDetail {
  std::string name;
  std::vector<PastRun> runs;
  std::vector<ModelRecord> models;
};

[[nodiscard]] JobDetail describe_job(const DescribeJobRequest& request, Services& services);

struct EditJobRequest {
  struct Forget {};
  struct Rename {
    Given<std::string> name;
  };
  struct Merge {
    std::string into;
  };

  std::string name;
  std::variant<Forget, Rename, Merge> edit;
};

/// Returns the number of runs concerned.
[[nodiscard]] int edit_job(const EditJobRequest& request, Services& services);

/// The kind of the document that holds a job's deadline, as its owner wrote it.
inline const std::string deadline_document = "deadline";

struct SetDeadlineRequest {
  std::string job;
  std::string deadline;  ///< Empty to forget it.
};

void set_deadline(const SetDeadlineRequest& request, Services& services);

struct ExportRequest {
  std::optional<std::string> name;  ///< Else all jobs.
};

/// The runs that are learned from, as a run table.
[[nodiscard]] std::string export_runs(const ExportRequest& request, Services& services);

}  // namespace pacer
