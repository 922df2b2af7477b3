#include "advise/job_input.h"

#include "core/text.h"
#include "history/hadoop_fs.h"
#include "history/remote_folder.h"
#include "io/files.h"

namespace pacer {

Question question_of(const JobInput& input, const Environment& environment) {
  Question question{.input_mb = input.size_mb, .parameters = input.parameters, .input_factor = input.factor};
  if (!input.paths) return question;

  size_t bytes = 0;
  for (const std::string& path : *input.paths) {
    const std::string place = path.starts_with("file://") ? path.substr(7) : path;
    if (is_remote_folder(place))
      bytes += remote_bytes_at(environment, place);
    else if (is_hadoop_path(place))
      bytes += hadoop_bytes_at(environment, place);
    else if (!contains(place, "://"))
      bytes += bytes_at(place);
    else
      input.paths.reject("pacer knows no such file system",
                         "use a local, s3://, hdfs:// or webhdfs:// path, or give the size with --input");
  }
  if (bytes == 0)
    input.paths.reject("there is no data there", "check the path, or give the size with --input");
  question.input_mb = static_cast<double>(bytes) / bytes_per_mb;
  return question;
}

}  // namespace pacer
