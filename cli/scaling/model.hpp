// The time of a step, from counts, measured rates and a stated network.
#pragma once

#include "cli/scaling/division.hpp"
#include "cli/scaling/run_report.hpp"

namespace selvage::scaling {

struct Network {
  double latency = 2e-6;    ///< In seconds.
  double bandwidth = 1e10;  ///< Of a rank, each way, in bytes a second.
};

/// In seconds of one core or GPU.
struct Rates {
  std::map<std::string, double> per_point;  ///< By task. One that was never timed is absent.
  double per_surface = 0;                   ///< Filling, packing and unpacking ghosts.
  Observed observed;
  std::string origin;
  bool is_trial = false;
};

/// `division` is that of the run.
Rates rates_of(const RunReport& run, const Division& division);

/// The parts of a step, in seconds.
struct Prediction {
  double computing = 0;
  double halos = 0;
  double exposed_halos = 0;  ///< What interior work does not hide of `halos`.
  double collectives = 0;

  double step() const { return computing + exposed_halos + collectives; }
};

/// That of the slowest sample, for which all others wait.
Prediction predict(const Division& division, const RankShape& shape, const Rates& rates,
                   const Network& network);

}  // namespace selvage::scaling
