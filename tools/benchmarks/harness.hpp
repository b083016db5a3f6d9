#pragma once

#include "core/input/document.hpp"
#include "scheduler/backend/placement.hpp"
#include "scheduler/runtime.hpp"
#include "simulation/resources/deployment.hpp"

namespace selvage::bench {

/// What all the runs of one benchmark program share.
struct Machine {
  Machine();

  Communicator ranks;
  Placement placement;
  Backend kokkos;

  /// One GPU, or where the build has none, an emulated device.
  static Backend::Options one_device();
};

struct Setting {
  Int3 cells;
  Int3 patches;
  std::function<void(Tasks&)> initialize;
  std::function<void(Tasks&)> advance;
  std::vector<std::string> saved = {};

  Backend::Options devices = {};
  double host_share = 0;
  RuntimeOptions runtime = {};
  std::function<void(Plan&)> alter_plan = nullptr;
};

/// Some tasks on a grid of unit cells, initialised and ready to step.
class Run {
 public:
  Run(const Machine& machine, const Setting& setting);

  /// The wall time of one of so many steps, on the slowest rank.
  double seconds_per_step(int steps);
  const Program& program() const { return program_; }
  const Layout& layout() const { return layout_; }
  Runtime& runtime() { return runtime_; }

 private:
  Plans plans_for(const Setting& setting) const;

  const Communicator& ranks_;
  Level level_;
  Document no_input_;
  BoundaryConditions conditions_;
  detail::Declarations declarations_;
  Program program_;
  Backend backend_;
  Layout layout_;
  Plans plans_;
  Runtime runtime_;
  std::int64_t step_ = 0;
};

double median(std::vector<double> values);

}  // namespace selvage::bench
