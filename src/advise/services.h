#pragma once

#include <filesystem>
#include <memory>
#include <string>

#include "advise/predictor_shelf.h"
#include "core/environment.h"
#include "store/store_place.h"

namespace pacer {

/// Where a use case speaks while it works. Its results are returned, never reported. Any thread may call.
class Reporter {
 public:
  virtual ~Reporter() = default;

  virtual void note(const std::string& text) = 0;
  virtual void warn(const std::string& text) = 0;
  virtual void progress(const std::string& doing, size_t done, size_t total) = 0;
};

/// Who uses a Services.
struct Actor {
  std::string name;
  bool is_served = false;  ///< A server has started this process for them.
};

/// What lies outside a use case: the store, the environment and a way to speak. It holds no option. Each
/// thread needs one of its own.
class Services {
 public:
  /// For a database that is away. It outlasts a restart or a failover.
  static constexpr Seconds usual_patience{120};

  Services(std::shared_ptr<StorePlace> place, Environment environment, Reporter& reporter, Actor actor = {})
      : place_(std::move(place)),
        environment_(std::move(environment)),
        reporter_(reporter),
        actor_(std::move(actor)) {}

  /// With a connection of its own to the same store, and the same shelf of predictors.
  [[nodiscard]] Services for_another_thread(Reporter& reporter, Seconds patience = usual_patience) const;
  [[nodiscard]] Services with_environment(Environment environment) const;
  void act_as(std::string name) { actor_.name = std::move(name); }

  /// The folder of what belongs to this computer, as an absolute path.
  [[nodiscard]] const std::filesystem::path& home() const { return place_->folder(); }
  [[nodiscard]] StorePlace& place() const { return *place_; }
  [[nodiscard]] const Environment& environment() const { return environment_; }
  [[nodiscard]] Reporter& reporter() const { return reporter_; }
  [[nodiscard]] const Actor& actor() const { return actor_; }
  [[nodiscard]] PredictorShelf& predictors() const { return *predictors_; }

  /// Without making one.
  [[nodiscard]] bool has_a_store() const { return store_ || place_->is_shared() || Store::exists_in(home()); }
  /// Opened at its first use, so that a command which only reads files makes no store.
  [[nodiscard]] Store& store();
  /// Null, with no store opened, unless that is shared.
  [[nodiscard]] Leases* leases() { return place_->is_shared() ? store().leases() : nullptr; }

  /// Records that the actor has done it. It is done, so a failure is only a warning.
  void record_deed(const std::string& what, const std::string& subject, const std::string& detail = "");

 private:
  std::shared_ptr<StorePlace> place_;
  Environment environment_;
  Reporter& reporter_;
  Actor actor_;
  Seconds patience_ = usual_patience;
  std::unique_ptr<Store> store_;
  std::shared_ptr<PredictorShelf> predictors_ = std::make_shared<PredictorShelf>();
};

/// For what is said on the way to a result that holds all that matters.
class Silence : public Reporter {
 public:
  void note(const std::string& /*text*/) override {}
  void warn(const std::string& /*text*/) override {}
  void progress(const std::string& /*doing*/, size_t /*done*/, size_t /*total*/) override {}
};

}  // namespace pacer
