#pragma once

#include "cli/scaling/model.hpp"

namespace selvage::scaling {

struct PlanOptions {
  Source source;
  int ranks = 1;
  int threads = 1;
  std::optional<int> gpus;
  std::optional<double> latency;
  std::optional<double> bandwidth;
  std::filesystem::path rates;
  std::filesystem::path report;
};

/// All that `selvage plan` finds.
struct ScalingPrediction {
  struct Point {
    int ranks;
    double imbalance;
    Prediction time;
    double speedup = 1;  ///< Over one rank.

    double efficiency() const { return speedup / ranks; }
  };

  std::string component;
  RankShape shape;
  Network network;
  Division division;
  std::optional<Rates> rates;
  std::vector<Point> curve;  ///< Empty without rates.
};

/// Prints the prediction, and writes its report.
void run_plan(const PlanOptions& options, const Reader& reader);

std::string counts_as_text(const ScalingPrediction& prediction);
std::string prediction_as_text(const ScalingPrediction& prediction, const PlanOptions& options);
std::string to_json(const ScalingPrediction& prediction);

}  // namespace selvage::scaling
