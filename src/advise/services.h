#pragma once

#include <filesystem>
#include <memory>
#include <string>

#include "advise/predictor_shelf.h"
#include "core/environment.h"
#include "store/store.h"

namespace pacer {

/// Where a use case speaks while it works. Its results are returned, never reported. Any thread may call.
class Reporter {
 public:
  virtual ~Reporter() = default;

  virtual void note(const std::string& text) = 0;
  virtual void warn(const std::string& text) = 0;
  virtual void progress(const std::string& doing, size_t done, size_t total) = 0;
};

/// What lies outside a use case: the store, the environment and a way to speak. It holds no option. Each
/// thread needs one of its own.
class Services {
 public:
  /// `home` is the store's folder, as an absolute path.
  Services(std::filesystem::path home, Environment environment, Reporter& reporter)
      : home_(std::move(home)), environment_(std::move(environment)), reporter_(reporter) {}

  /// With a connection of its own to the same store, and the same shelf of predictors.
  [[nodiscard]] Services for_another_thread(Reporter& reporter) const {
    Services other{home_, environment_, reporter};
    other.predictors_ = predictors_;
    return other;
  }

  [[nodiscard]] const std::filesystem::path& home() const { return home_; }
  [[nodiscard]] const Environment& environment() const { return environment_; }
  [[nodiscard]] Reporter& reporter() const { return reporter_; }
  [[nodiscard]] PredictorShelf& predictors() const { return *predictors_; }

  /// Without making one.
  [[nodiscard]] bool has_a_store() const { return store_ || Store::exists_in(home_); }

  /// Opened at its first use, so that a command which only reads files makes no store.
  [[nodiscard]] Store& store() {
    if (!store_) store_ = std::make_unique<Store>(home_);
    return *store_;
  }

 private:
  std::filesystem::path home_;
  Environment environment_;
  Reporter& reporter_;
  std::unique_ptr<Store> store_;
  std::shared_ptr<PredictorShelf> predictors_ = std::make_shared<PredictorShelf>();
};

}  // namespace pacer
