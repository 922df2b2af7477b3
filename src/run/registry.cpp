#include "run/registry.h"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <regex>

#include "core/errors.h"
#include "core/text.h"
#include "target/engines.h"

namespace pacer {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Registration, command, folder, config, target)

namespace {

const std::string command_document = "command";

bool looks_secret(const std::string& word) {
  static const std::regex secret{
      R"(((passw(or)?d|secret|token|credential|(access|api|account|private)[._-]?key)[^=/ ]*=.)|(^--?[a-z._-]*(passw(or)?d|secret|token)$)|(://[^/@ ]*:[^/@ ]*@)|([?&](sig|signature|x-amz-signature)=))"};
  constexpr size_t longest_checked = 4000;
  return word.size() > longest_checked || std::regex_search(lower(word), secret);
}

}  // namespace

std::optional<Registration> registration_of(const std::string& job, const Store& store) {
  const std::optional<std::string> text = store.history().document(job, command_document);
  return text ? std::optional{nlohmann::json::parse(*text).get<Registration>()} : std::nullopt;
}

void register_job(const RegisterRequest& request, Services& services) {
  History history = services.store().history();
  if (!request.registration) {
    history.keep_document(request.job, command_document, "");
    return services.record_deed("unregistered", request.job);
  }

  const Registration& registration = *request.registration;
  (void)application_of(registration.command, services.environment());
  const auto secret = std::ranges::find_if(registration.command, looks_secret);
  if (secret != registration.command.end()) {
    throw InputError(
        {.cause = fmt::format("word {} of the command may hold a secret, and a registered command is stored",
                              secret - registration.command.begin() + 1),
         .remedy = "have the job read it from the environment or from a --properties-file"});
  }
  history.keep_document(request.job, command_document, nlohmann::json(registration).dump());
  services.record_deed("registered", request.job, "on " + registration.target);
}

std::map<std::string, std::string> registered_targets(const Store& store) {
  std::map<std::string, std::string> targets = store.history().documents(command_document);
  for (auto& [job, text] : targets) text = nlohmann::json::parse(text).at("target");
  return targets;
}

}  // namespace pacer
