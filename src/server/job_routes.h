#pragma once

#include "server/routes.h"

// The routes that ask about jobs, or start one.

namespace pacer {

Json get_jobs(const Call& call);
Json get_job(const Call& call);
Json get_prediction(const Call& call);
Json get_plan(const Call& call);
Json get_proposal(const Call& call);
Json post_run(const Call& call);
Json post_backtest(const Call& call);
Json get_backtests(const Call& call);
Json get_savings(const Call& call);

}  // namespace pacer
