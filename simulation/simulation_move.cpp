// How a simulation that is under way changes its layout.
#include <utility>

#include "console.hpp"
#include "simulation.hpp"

namespace selvage {

std::optional<Balancer> Simulation::make_balancer() {
  if (!Balancer::is_needed(*problem_, offers_)) return std::nullopt;
  // A move compiles and binds again, and copies the fields out and back into fresh pages.
  constexpr double bytes_per_second = 1e9;
  const auto bytes =
      static_cast<double>(field_bytes_of(problem_->program(), *layout_, ranks_.rank()));
  const auto move = [this](std::vector<Block> blocks, std::int64_t step) {
    return move_to(std::move(blocks), step);
  };
  return Balancer({*problem_, *layout_, *runtime_, *backend_, ranks_, offers_, workers(), move},
                  origin_->calendar.now(), 2 * compile_seconds_ + bytes / bytes_per_second);
}

bool Simulation::move_to(std::vector<Block> blocks, std::int64_t step) {
  Target target = target_;
  Layout next = with_deep_halos({problem_->level(), std::move(blocks)}, target);
  if (would_stream_particles(problem_->program(), next) ||
      !memory_check().has_room_for(next, *backend_)) {
    if (ranks_.is_root() && !std::exchange(has_lacked_room_, true)) {
      warn("a better balance would not fit into memory, so the patches stay where they are.");
    }
    return false;
  }
  const Luggage luggage = runtime_->move_out(step, next);
  target_ = target;
  *layout_ = std::move(next);
  *plans_ = selvage::compile(problem_->program(), *layout_, ranks_.rank(), target_);
  runtime_->move_in(luggage);
  return true;
}

}  // namespace selvage
