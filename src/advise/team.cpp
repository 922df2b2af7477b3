#include "advise/team.h"

#include <fmt/core.h>

#include <thread>

#include "core/clock.h"
#include "core/text.h"
#include "io/files.h"
#include "io/secrets.h"

namespace pacer {
namespace {

constexpr int token_digits = 40;

void let_the_servers_know() { std::this_thread::sleep_for(2 * token_refresh_period); }

}  // namespace

std::string make_token(const MakeTokenRequest& request, Services& services) {
  // The opening lets a scanner of secrets know it.
  std::string token = "pacer_" + random_id(token_digits);
  const NamedToken named{request.name, fingerprint_of(token), request.access, request.ceiling,
                         unix_now(),   services.actor().name};
  if (!services.store().team().add(named)) {
    throw InputError({request.name, "there is a token of that name already",
                      fmt::format("choose another, or first: pacer tokens {} --revoke", request.name)});
  }
  services.record_deed("made the token", request.name, name_of(request.access));
  let_the_servers_know();
  return token;
}

void revoke_token(const RevokeTokenRequest& request, Services& services) {
  if (!services.store().team().revoke(request.name, unix_now()))
    throw InputError({request.name, "no token of that name is in use", "see 'pacer tokens'"});
  services.record_deed("revoked the token", request.name);
  let_the_servers_know();
}

}  // namespace pacer
