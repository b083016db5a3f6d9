#include "simulation/setup/collective_setup.hpp"

#include <fmt/format.h>
#include <selvage/errors.hpp>

#include <array>

#include "core/util/stopwatch.hpp"
#include "simulation/setup/console.hpp"

namespace selvage {

void run_collectively(const Communicator& ranks, const std::function<void()>& section) {
  constexpr double patience_seconds = 3;
  // So that the verdict cannot be matched with a collective call of the section.
  const Communicator own(ranks.handle());
  int status = 0;
  std::string cause;
  try {
    section();
  } catch (const InputError& error) {
    std::tie(status, cause) = std::pair(2, error.what());
  } catch (const std::exception& error) {
    std::tie(status, cause) = std::pair(1, error.what());
  }
  // The worst status, minus the first rank that has failed, and whether any has not.
  std::array<std::int64_t, 3> verdict{status, status != 0 ? -ranks.rank() : -ranks.size(),
                                      status == 0 ? 1 : 0};
  const auto named = [&] { return fmt::format("rank {}: {}", ranks.rank(), cause); };
  Request request;
  own.start_max(verdict, request);
  for (const Stopwatch watch; !request.test();) {
    if (status == 0 || watch.seconds() < patience_seconds) continue;
    report_error(named());
    ranks.abort(status);
  }
  if (verdict[0] == 0) return;
  if (ranks.rank() == -verdict[1]) report_error(verdict[2] == 0 ? cause : named());
  own.barrier();  // A rank that ends may take the others with it.
  throw SetUpFailed(static_cast<int>(verdict[0]));
}

}  // namespace selvage
