#pragma once

#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "config/deadline.h"
#include "config/settings.h"
#include "core/given.h"

namespace pacer {

/// One option, on the command line as --NAME and in pacer.toml as NAME.
struct OptionKind {
  enum class Shape { Value, Repeated, Flag };

  std::string name;
  std::string placeholder;  ///< PATH marks a value that pacer.toml gives relative to itself.
  std::string help;
  Shape shape = Shape::Value;
};

/// A default as the help shows it; empty for one that goes without saying.
[[nodiscard]] std::string shown_default(int value);
[[nodiscard]] std::string shown_default(double value);
[[nodiscard]] std::string shown_default(Seconds value);
[[nodiscard]] std::string shown_default(const std::string& value);
[[nodiscard]] std::string shown_default(const std::vector<int>& values);
[[nodiscard]] inline std::string shown_default(bool /*value*/) { return ""; }
[[nodiscard]] inline std::string shown_default(const std::vector<std::string>& /*values*/) { return ""; }

/// What an option was given as. `into` leaves a field alone if it was not, and so takes the value that the
/// field has for the option's default.
template <class Value>
class Answer : public Given<Value> {
 public:
  Answer(std::optional<Value> value, const std::string& place, OptionKind& kind) : kind_(&kind) {
    if (value) this->emplace(std::move(*value));
    this->where = place;
  }

  void into(Value& field) const {
    show_default(field);
    if (this->has_value()) field = **this;
  }

  void into(std::optional<Value>& field) const {
    if (field) show_default(*field);
    if (this->has_value()) field = **this;
  }

  void into(Given<Value>& field) const {
    into(static_cast<std::optional<Value>&>(field));
    field.where = this->where;
  }

 private:
  void show_default(const Value& value) const {
    if (const std::string text = shown_default(value); !text.empty()) kind_->help += " (" + text + ")";
  }

  OptionKind* kind_;
};

/// The deadlines that a form has read, and the time that they count from.
struct Deadlines {
  UnixTime now = 0;
  std::vector<Deadline> read;
};

/// A declared option. Its readers throw InputError, naming the place, for a value that is malformed.
class Field {
 public:
  Field(const Settings& given, OptionKind& kind, Deadlines& deadlines)
      : given_(given), kind_(kind), deadlines_(deadlines) {}

  [[nodiscard]] const std::string& name() const { return kind_.name; }
  [[nodiscard]] bool is_given() const { return given_.has(name()); }
  [[nodiscard]] bool is_on_command_line() const {
    return is_given() && given_.where(name()).starts_with("--");
  }
  [[noreturn]] void reject(const std::string& cause, const std::string& remedy) const {
    given_.reject(name(), cause, remedy);
  }

  [[nodiscard]] Answer<bool> flag() const;
  [[nodiscard]] bool is_set() const { return flag().value_or(false); }
  [[nodiscard]] Answer<std::string> text() const { return answer(given_.text(name())); }
  [[nodiscard]] Answer<std::string> trimmed() const;
  /// One of `choices`, in any case. The result is in lower case.
  [[nodiscard]] Answer<std::string> choice(const std::vector<std::string>& choices,
                                           const std::string& noun) const;
  /// It may be given several times.
  [[nodiscard]] Answer<std::vector<std::string>> words() const;
  /// Those words split at commas, in lower case.
  [[nodiscard]] Answer<std::vector<std::string>> list() const;
  /// The same in their own case, each once.
  [[nodiscard]] Answer<std::vector<std::string>> names() const;
  [[nodiscard]] Answer<int> count(int least = 1, int most = 100'000) const {
    return answer(given_.count(name(), least, most));
  }
  /// `2,4,8` or `1-64`.
  [[nodiscard]] Answer<std::vector<int>> counts() const;
  [[nodiscard]] Answer<double> positive() const { return answer(given_.positive(name())); }
  /// `0.25` or `25%`.
  [[nodiscard]] Answer<double> share() const { return answer(given_.share(name())); }
  [[nodiscard]] Answer<double> size_mb() const { return answer(given_.size_mb(name())); }
  [[nodiscard]] Answer<Seconds> duration() const { return answer(given_.duration(name())); }
  /// As the time from now; below zero if it was missed. The form keeps it, for whoever must tell or refuse
  /// it.
  [[nodiscard]] Answer<Seconds> deadline(const std::string& subject = Deadline{}.subject) const;

 private:
  template <class Value>
  [[nodiscard]] Answer<Value> answer(std::optional<Value> value) const {
    return {std::move(value), given_.where(name()), kind_};
  }

  const Settings& given_;
  OptionKind& kind_;
  Deadlines& deadlines_;
};

/// Where an option is declared and read in one go, so that its name, help and default each stand once. Code
/// that reads a request is also run on a blank form, which is how the help and the known keys are found.
class Form {
 public:
  /// A blank one.
  Form() = default;
  explicit Form(Settings given, UnixTime now = 0)
      : given_(std::move(given)), deadlines_{now}, is_blank_(false) {}
  Form(const Form&) = delete;
  Form& operator=(const Form&) = delete;

  /// The result is valid while the form is.
  [[nodiscard]] Field option(std::string name, std::string placeholder, std::string help);
  [[nodiscard]] Field flag(std::string name, std::string help) {
    return option(std::move(name), "", std::move(help));
  }
  /// Of a table in a file, which has no help.
  [[nodiscard]] Field key(std::string name, std::string placeholder = "") {
    return option(std::move(name), std::move(placeholder), "");
  }

  /// Nothing is missing from a blank form, so code that insists on an option must ask this first.
  [[nodiscard]] bool is_blank() const { return is_blank_; }
  [[nodiscard]] std::vector<OptionKind> declared() const { return {declared_.begin(), declared_.end()}; }
  [[nodiscard]] Deadlines& deadlines() { return deadlines_; }

 private:
  Settings given_;
  Deadlines deadlines_;
  bool is_blank_ = true;
  std::deque<OptionKind> declared_;
};

/// What `read` declares when it is handed a form.
template <class Read>
[[nodiscard]] std::vector<OptionKind> declared_by(const Read& read) {
  Form blank;
  (void)read(blank);
  return blank.declared();
}

[[nodiscard]] std::vector<std::string> names_of(const std::vector<OptionKind>& options);

}  // namespace pacer
