#include "settings.hpp"

namespace selvage::components::radiation {
namespace {

int count_from_one(const Input& parent, const std::string& name, int fallback) {
  constexpr int most = 1'000'000'000;
  const int count = parent.get(name, fallback);
  if (count < 1 || count > most) {
    parent.child(name).fail("<" + name + "> cannot be " + std::to_string(count),
                            "Use a number from 1 to " + std::to_string(most));
  }
  return count;
}

Benchmark read_benchmark(const Input& root) {
  const int number = root.non_negative<int>("benchmark", 0);
  if (number > static_cast<int>(Benchmark::hot_centre)) {
    root.child("benchmark")
        .fail("benchmark " + std::to_string(number) + " is not supported", "Use 0, 1, 2 or 3");
  }
  return static_cast<Benchmark>(number);
}

double read_uniform(const Input& root, const std::string& name, bool is_replaced) {
  if (!is_replaced) return root.non_negative<double>(name);
  if (root.find<double>(name)) {
    root.child(name).notice("<" + name + "> has no effect: the benchmark sets that field");
  }
  return 0;
}

void refuse_other_physics(const Input& block) {
  if (block.get("solveBoundaryFlux", false)) {
    block.child("solveBoundaryFlux").fail("boundary fluxes are not supported", "Use false");
  }
  if (block.non_negative<double>("sigmaScat", 0) > 0) {
    block.child("sigmaScat").fail("scattering is not supported", "Use 0");
  }
  for (const Input& radiometer : block.children("Radiometer")) {
    radiometer.fail("radiometers are not supported", "Remove it");
  }
  block.ignore("nFluxRays", "there are no boundary fluxes");
  block.ignore("coarsenExtraCells", "there is one level");
}

std::optional<double> read_range(const Input& block) {
  const std::optional<Input> algorithm = block.find_child("algorithm");
  if (!algorithm) return std::nullopt;
  const auto type = algorithm->get<std::string>("@type", "singleLevel");
  if (type == "dataOnion" || type == "RMCRT_coarseLevel" || type == "radiometerOnly") {
    algorithm->fail("the algorithm '" + type + "' is not supported", "Use singleLevel");
  }
  algorithm->choice("@type", {"singleLevel"}, "singleLevel");
  const std::optional<Input> extents = algorithm->find_child("ROI_extents");
  if (!extents) return std::nullopt;
  extents->choice("@type", {"boundedRayLength"}, "boundedRayLength");
  return extents->non_negative<double>("length");
}

}  // namespace

Settings::Settings(const Input& block) {
  const Input root = block.root();
  benchmark = read_benchmark(root);
  temperature = read_uniform(root, "Temperature", benchmark == Benchmark::hot_centre);
  absorption = read_uniform(root, "abskg", benchmark != Benchmark::uniform);
  period = count_from_one(root, "calc_frequency", 1);

  traces = block.get("solveDivQ", true);
  single_precision = block.choice("@type", {"double", "float"}, "double") == "float";
  stefan_boltzmann = block.non_negative<double>("StefanBoltzmann", 5.67051e-8);
  rays = count_from_one(block, "nDivQRays", 10);
  varies_by_step = block.get("randomSeed", true);
  from_centre = block.get("CCRays", false);
  latin_hypercube =
      block.choice("rayDirSampleAlgo", {"naive", "LatinHyperCube"}, "naive") == "LatinHyperCube";
  reflects = block.get("allowReflect", true);
  threshold = block.non_negative<double>("Threshold", 0.01);
  range = read_range(block);
  refuse_other_physics(block);
}

}  // namespace selvage::components::radiation
