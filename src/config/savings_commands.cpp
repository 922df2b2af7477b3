#include "config/common_options.h"
#include "config/readers.h"
#include "savings/paste.h"

namespace pacer {
namespace {

constexpr double most_slower = 100;

savings::SurveyRequest read_survey(Form& form, const RawRequest& raw) {
  savings::SurveyRequest survey{.sources = read_sources(form)};
  std::ranges::copy(raw.arguments, std::back_inserter(survey.sources.locations));
  savings::Terms& terms = survey.terms;
  const auto slower =
      form.option("slower", "SHARE", "How much longer a job with no deadline may take").share();
  slower.into(terms.slower);
  if (terms.slower > most_slower) slower.reject("it is over 10000%", "write it like 25%");
  // A pacer.toml's deadline is for the job that it runs.
  const Field deadline =
      form.option("deadline", "TIME", "The time that each job has (its own, where that is known)");
  if (deadline.is_on_command_line()) deadline.deadline().into(survey.deadline);
  terms.confidence = read_confidence(form);
  terms.tariff = read_tariff(form);
  survey.prices = read_regional_catalog(form);
  const auto discount =
      form.option("spot-discount", "SHARE", "What spot machines save, such as 60% (the price list's)")
          .share();
  discount.into(terms.spot_discount);
  if (terms.spot_discount >= 1) discount.reject("it is not below 100%", "write it like 60%");
  survey.read_deadline = [](const std::string& text, UnixTime started_at) {
    return parse_deadline(text, started_at, "").left;
  };
  return survey;
}

std::optional<savings::PasteForm> read_paste_form(Form& form, const std::string& usual) {
  std::vector<std::string> names;
  for (const savings::PasteKind& kind : savings::paste_kinds()) names.push_back(kind.name);
  const auto name =
      form.option("format", "FORM",
                  described("The form of the settings (" + usual + "):", savings::paste_kinds()))
          .choice(names, "form");
  if (!name) return std::nullopt;
  return std::ranges::find(savings::paste_kinds(), *name, &savings::PasteKind::name)->form;
}

}  // namespace

ParsedCommand read_savings(Form& form, const RawRequest& raw) {
  savings::SavingsRequest request{read_survey(form, raw),
                                  read_paste_form(form, "that of each job's platform")};
  form.option("top", "N", "How many jobs' findings to print").count(0).into(request.jobs_in_full);
  return {std::move(request),
          {.html = form.option("html", "PATH", "Write the ranking as one HTML file").text()}};
}

ParsedCommand read_advise(Form& form, const RawRequest& raw) {
  return {savings::AdviseRequest{read_survey(form, raw),
                                 read_paste_form(form, "spark-submit, but for Databricks")}};
}

ParsedCommand read_why(Form& /*form*/, const RawRequest& raw) { return {WhyRequest{first_argument(raw)}}; }

}  // namespace pacer
