// The implicit continuous-fluid Eulerian method of Kashiwa and Rauenzahn, as Uintah has it.
#pragma once

#include "ice/phases.hpp"

namespace selvage::components::fluids {

/// The method in phases, between which `mpmice` lets the solids act. Those are one level's.
class Flow {
 public:
  Flow(Tasks& tasks, const Settings& settings)
      : tasks_(tasks), settings_(settings), sides_(tasks, settings) {}

  const Sides& sides() const { return sides_; }

  /// It needs each solid's `start`, `exchanged` and fraction.
  void initialize() const;
  /// From each solid's `start` to the pressure, and what that does to each material.
  void push() const;
  /// From each solid's `lagrangian` to its `exchanged`.
  void exchange() const { exchange_in_cells(tasks_, settings_, sides_); }
  /// Advects the fluids, and ends the step.
  void finish() const;

 private:
  void close(bool is_initial) const;

  Tasks& tasks_;
  const Settings& settings_;
  Sides sides_;
};

}  // namespace selvage::components::fluids
