#include "attach/spool.h"

#include <fstream>
#include <sstream>

#include "core/store_errors.h"

namespace pacer {
namespace {

/// A driver sends what it has kept again with each call, and only so much at a time.
constexpr size_t most_bytes_owed = size_t{256} << 10;
constexpr size_t most_bytes_unstored = size_t{64} << 20;

std::filesystem::path spool_file_of(const std::filesystem::path& home, const std::string& run) {
  return home / ("run-" + run + ".events");
}

class FileSpool : public Spool {
 public:
  explicit FileSpool(std::filesystem::path path) : path_(std::move(path)) {
    std::ifstream earlier{path_, std::ios::binary};
    std::uintmax_t whole_bytes = 0;
    for (std::string line; std::getline(earlier, line) && !earlier.eof(); ++events_found_)
      whole_bytes += line.size() + 1;
    std::error_code absent;
    std::filesystem::resize_file(path_, whole_bytes, absent);
    file_.open(path_, std::ios::binary | std::ios::app);
  }

  [[nodiscard]] long events_found() const override { return events_found_; }
  [[nodiscard]] std::unique_ptr<Stream> take_found() override {
    return events_found_ > 0 ? open_file(path_) : nullptr;
  }
  bool append(std::string_view lines, long /*count*/) override {
    return lines.empty() ? file_.good() : static_cast<bool>(file_ << lines << std::flush);
  }

 private:
  std::filesystem::path path_;
  long events_found_ = 0;
  std::ofstream file_;
};

class StoredSpool : public Spool {
 public:
  StoredSpool(std::unique_ptr<Store> store, std::string run)
      : store_(std::move(store)),
        run_(std::move(run)),
        events_found_(store_->spools().copy(run_, found_)),
        stored_(events_found_) {}

  [[nodiscard]] long events_found() const override { return events_found_; }
  [[nodiscard]] std::unique_ptr<Stream> take_found() override {
    return events_found_ > 0 ? open_bytes(std::move(found_).str()) : nullptr;
  }
  [[nodiscard]] long events_owed() const override { return owed_; }

  bool append(std::string_view lines, long count) override {
    if (has_failed_) return false;
    unstored_ += lines;
    unstored_count_ += count;
    if (unstored_count_ == 0 || store_the_rest()) return true;
    owed_ += count;
    owed_bytes_ += lines.size();
    has_failed_ = unstored_.size() > most_bytes_unstored;
    if (has_failed_) unstored_ = {};
    if (has_failed_ || owed_bytes_ > most_bytes_owed) owe_nothing();
    return !has_failed_;
  }

 private:
  bool store_the_rest() try {
    store_->spools().append(run_, stored_, unstored_count_, unstored_);
    stored_ += std::exchange(unstored_count_, 0);
    unstored_ = {};
    owe_nothing();
    return true;
  } catch (const LeaseLost&) {
    throw;
  } catch (const ServiceError&) {
    return false;
  }

  void owe_nothing() {
    owed_ = 0;
    owed_bytes_ = 0;
  }

  std::unique_ptr<Store> store_;
  std::string run_;
  std::ostringstream found_;
  long events_found_;
  long stored_;
  std::string unstored_;
  long unstored_count_ = 0;
  long owed_ = 0;
  size_t owed_bytes_ = 0;
  bool has_failed_ = false;
};

}  // namespace

std::unique_ptr<Spool> spool_in_file(const std::filesystem::path& path) {
  return std::make_unique<FileSpool>(path);
}

std::unique_ptr<Spool> open_spool(const Services& services, const std::string& run) {
  if (!services.place().is_shared()) return spool_in_file(spool_file_of(services.home(), run));
  return std::make_unique<StoredSpool>(services.place().open(Services::usual_patience), run);
}

void remove_spool_file(const std::filesystem::path& home, const std::string& run) {
  std::error_code absent;
  std::filesystem::remove(spool_file_of(home, run), absent);
}

}  // namespace pacer
