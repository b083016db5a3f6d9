#include "together.hpp"

#include <fmt/format.h>
#include <selvage/errors.hpp>

#include "console.hpp"

namespace selvage {

void together(const Communicator& ranks, const std::function<void()>& stage) {
  int status = 0;
  std::string cause;
  try {
    stage();
  } catch (const InputError& error) {
    std::tie(status, cause) = std::pair(2, error.what());
  } catch (const std::exception& error) {
    std::tie(status, cause) = std::pair(1, error.what());
  }
  const double failures = ranks.sum(status != 0 ? 1 : 0);
  if (failures == 0) return;
  const double first = -ranks.max(status != 0 ? -ranks.rank() : -ranks.size());
  if (ranks.rank() == first) {
    report_error(failures == ranks.size() ? cause : fmt::format("rank {}: {}", first, cause));
  }
  throw SetUpFailed(static_cast<int>(ranks.max(status)));
}

}  // namespace selvage
