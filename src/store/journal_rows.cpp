#include "store/journal_rows.h"

#include <algorithm>
#include <array>
#include <string_view>

#include "core/variant.h"

namespace pacer {
namespace {

using RowKind = JournalRow::Kind;

struct TopicName {
  Topic topic;
  std::string_view name;
};

/// A warning's subject is its topic's name, then what it is about. "at risk" must come before "at".
constexpr std::array<TopicName, 14> topic_names = {{{Topic::Provider, "provider"},
                                                    {Topic::Renewal, "renewal"},
                                                    {Topic::Refusal, "refused"},
                                                    {Topic::Shortage, "shortage"},
                                                    {Topic::Trouble, "trouble"},
                                                    {Topic::NoRoom, "no room"},
                                                    {Topic::Joins, "joins"},
                                                    {Topic::LostWorker, "lost"},
                                                    {Topic::NoLog, "no log"},
                                                    {Topic::AtRisk, "at risk"},
                                                    {Topic::Budget, "budget"},
                                                    {Topic::Late, "late"},
                                                    {Topic::StuckDrain, "drain"},
                                                    {Topic::Passing, "at"}}};

JournalRow warning_row(const event::Warned& warning) {
  std::string subject{std::ranges::find(topic_names, warning.topic, &TopicName::topic)->name};
  if (!warning.about.empty()) subject += " " + warning.about;
  return {RowKind::Warned, subject, warning.text};
}

event::Warned warning_in(const JournalRow& row) {
  for (const auto& [topic, name] : topic_names) {
    if (row.subject == name) return {topic, "", row.text};
    if (row.subject.starts_with(std::string{name} + " "))
      return {topic, row.subject.substr(name.size() + 1), row.text};
  }
  return {Topic::Passing, row.subject, row.text};
}

JournalRow order_row(const event::Ordered& order) {
  JournalRow row{RowKind::Ordered, order.token, order.type, order.count, order.role};
  row.numbers = {{"held", order.held}, {"shortages", order.shortages}};
  if (order.spot) row.numbers["spot"] = 1;
  return row;
}

event::Ordered order_in(const JournalRow& row) {
  return {.token = row.subject,
          .role = row.role,
          .count = row.count,
          .type = row.text,
          .spot = row.numbers.contains("spot"),
          .shortages = static_cast<int>(row.numbers.at("shortages")),
          .held = static_cast<int>(row.numbers.at("held"))};
}

}  // namespace

JournalRow row_of(const Event& event) {
  using SqlRow = JournalRow;
  return std::visit(
      Cases{
          [](const event::Decided& e) {
            return SqlRow{RowKind::Decided, "", e.reason, e.nodes};
          },
          [](const event::Remembered& e) { return SqlRow{.kind = RowKind::Remembered, .numbers = e.state}; },
          [](const event::Began& /*e*/) { return SqlRow{RowKind::Began}; },
          [](const event::MasterUp& /*e*/) { return SqlRow{RowKind::MasterUp}; },
          [](const event::Warned& e) { return warning_row(e); },
          [](const event::Ordered& e) { return order_row(e); },
          [](const event::Granted& e) {
            return SqlRow{RowKind::Granted, e.machine, e.token, 0, e.role};
          },
          [](const event::Answered& e) {
            return SqlRow{RowKind::Answered, e.token, "", e.count};
          },
          [](const event::Joined& e) {
            return SqlRow{RowKind::Joined, e.machine};
          },
          [](const event::Draining& e) {
            return SqlRow{RowKind::Draining, e.machine, e.reason};
          },
          [](const event::Releasing& e) {
            return SqlRow{RowKind::Releasing, e.machine, e.reason};
          },
          [](const event::Released& e) {
            return SqlRow{RowKind::Released, e.machine};
          },
          [](const event::Switched& e) {
            return SqlRow{RowKind::Switched, e.type, e.reason, e.spot ? 1 : 0};
          },
          [](const event::Resized& e) {
            return SqlRow{RowKind::Resized, "", "", e.nodes};
          },
          [](const event::Noted& e) {
            return SqlRow{RowKind::Noted, "", e.text};
          },
          [](const event::Arrived& e) {
            return SqlRow{
                .kind = RowKind::Arrived, .subject = e.executor, .numbers = {{"waited_s", e.waited.count()}}};
          },
          [](const event::Compared& e) {
            return SqlRow{.kind = RowKind::Compared,
                          .numbers = {{"slowdown", e.slowdown}, {"input", e.input}}};
          },
          [](const event::Left& e) {
            return SqlRow{.kind = RowKind::Left,
                          .subject = e.executor,
                          .numbers = {{"lingered_s", e.lingered.count()}}};
          }},
      event);
}

std::optional<Event> event_in(const JournalRow& row) {
  switch (row.kind) {
    case RowKind::Decided:
      return event::Decided{row.count, row.text};
    case RowKind::Remembered:
      return event::Remembered{row.numbers};
    case RowKind::Began:
      return event::Began{};
    case RowKind::MasterUp:
      return event::MasterUp{};
    case RowKind::Warned:
      return warning_in(row);
    case RowKind::Ordered:
      return order_in(row);
    case RowKind::Granted:
      return event::Granted{row.subject, row.text, row.role};
    case RowKind::Answered:
      return event::Answered{row.subject, row.count};
    case RowKind::Joined:
      return event::Joined{row.subject};
    case RowKind::Draining:
      return event::Draining{row.subject, row.text};
    case RowKind::Releasing:
      return event::Releasing{row.subject, row.text};
    case RowKind::Released:
      return event::Released{row.subject};
    case RowKind::Switched:
      return event::Switched{row.subject, row.count == 1, row.text};
    case RowKind::Resized:
      return event::Resized{row.count};
    case RowKind::Noted:
      return event::Noted{row.text};
    case RowKind::Arrived:
      return event::Arrived{row.subject, Seconds{row.numbers.at("waited_s")}};
    case RowKind::Compared:
      return event::Compared{row.numbers.at("slowdown"), row.numbers.at("input")};
    case RowKind::Left:
      return event::Left{row.subject, Seconds{row.numbers.at("lingered_s")}};
  }
  return std::nullopt;
}

}  // namespace pacer
