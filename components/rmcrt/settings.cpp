#include "settings.hpp"

#include <cmath>
#include <numbers>

namespace selvage::components::radiation {
namespace {

int count_from_one(const Input& parent, const std::string& name,
                   std::optional<int> fallback = std::nullopt) {
  constexpr int most = 1'000'000'000;
  const int count = fallback ? parent.get(name, *fallback) : parent.get<int>(name);
  if (count < 1 || count > most) {
    parent.child(name).fail("<" + name + "> cannot be " + std::to_string(count),
                            "Use a number from 1 to " + std::to_string(most));
  }
  return count;
}

int count_or_none(const Input& block, const std::string& name, int fallback) {
  if (block.get(name, fallback) != 0) return count_from_one(block, name, fallback);
  block.child(name).notice("<" + name + "> is 0, so the results of those rays stay 0");
  return 0;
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

Vec3 read_normal(const Input& radiometer) {
  const bool is_unit =
      !radiometer.find<Vec3>("normalVector") && radiometer.find<Vec3>("unitNormalVector");
  if (!is_unit) radiometer.ignore("unitNormalVector", "<normalVector> is given");
  const Input given = radiometer.child(is_unit ? "unitNormalVector" : "normalVector");
  const auto normal = given.value<Vec3>();
  const double length = std::hypot(normal[0], normal[1], normal[2]);
  if (!std::isnormal(length)) given.fail("this normal has no length", "Give a direction");
  return normal * (1 / length);
}

Radiometer read_radiometer(const Input& element) {
  const auto degrees = element.get<double>("viewAngle");
  if (degrees <= 0 || degrees > 360) {
    element.child("viewAngle")
        .fail("<viewAngle> is out of range", "Use more than 0 and up to 360 degrees");
  }
  return {element,
          read_normal(element),
          degrees / 360 * std::numbers::pi,
          count_from_one(element, "nRays"),
          element.get<Vec3>("locationsMin"),
          element.get<Vec3>("locationsMax")};
}

void read_rays(const Input& block, bool are_for_radiometers, Settings& settings) {
  for (const Input& element : block.children("Radiometer"))
    settings.radiometers.push_back(read_radiometer(element));
  if (are_for_radiometers) {
    if (settings.radiometers.empty())
      block.child("algorithm").fail("radiometerOnly has nothing to trace", "Add a <Radiometer>");
    for (const char* tag : {"solveDivQ", "nDivQRays", "CCRays", "solveBoundaryFlux", "nFluxRays"})
      block.ignore(tag, "the algorithm is radiometerOnly");
    settings.traces_gas = false;
    return;
  }
  settings.rays = count_or_none(block, "nDivQRays", 10);
  settings.traces_gas = block.get("solveDivQ", true) && settings.rays > 0;
  settings.from_centre = block.get("CCRays", false);
  if (block.get("solveBoundaryFlux", false)) {
    settings.flux_rays = count_or_none(block, "nFluxRays", 1);
  } else {
    block.get("nFluxRays", 1);  // So that `describe` lists it.
    block.ignore("nFluxRays", "<solveBoundaryFlux> is not true");
  }
}

std::optional<double> read_range(const Input& algorithm) {
  const std::optional<Input> extents = algorithm.find_child("ROI_extents");
  if (!extents) return std::nullopt;
  extents->choice("@type", {"boundedRayLength"}, "boundedRayLength");
  return extents->non_negative<double>("length");
}

bool read_interpolation(const Input& algorithm) {
  const int order = algorithm.non_negative<int>("orderOfInterpolation");
  if (order > 1) {
    algorithm.child("orderOfInterpolation")
        .fail("interpolation of order " + std::to_string(order) + " is not supported",
              "Use 0 or 1");
  }
  return order == 1;
}

void read_halo(const Input& algorithm, Settings& settings) {
  settings.halo_cells = algorithm.get("haloCells", Int3::filled(10));
  if (!Box{{}, Int3::filled(widest_halo + 1)}.contains(settings.halo_cells)) {
    algorithm.child("haloCells")
        .fail("<haloCells> is out of range",
              "Use numbers from 0 to " + std::to_string(widest_halo));
  }
  if (algorithm.find<double>("haloLength")) {
    settings.halo_length = algorithm.non_negative<double>("haloLength");
    algorithm.ignore("haloCells", "<haloLength> is given");
  }
  const std::optional<Input> extents = algorithm.find_child("ROI_extents");
  if (!extents) return;
  const auto type = extents->get<std::string>("@type", "patch_based");
  if (type == "fixed" || type == "dynamic") {
    extents->fail("a " + type + " region of interest is not supported", "Use patch_based");
  }
  extents->choice("@type", {"patch_based"}, "patch_based");
}

void read_coarsening(const Input& block, const Input& algorithm, Settings& settings) {
  if (settings.has_given_walls) {
    algorithm.ignore("coarsenExtraCells", "the walls are always averaged");
  } else {
    settings.averages_walls = algorithm.get("coarsenExtraCells", false);
  }
  if (!settings.has_intrusions) return;
  settings.any_wall_fills_coarse_cell =
      block.choice("cellTypeCoarsenLogic", {"ROUNDUP", "ROUNDDOWN"}, "ROUNDUP") == "ROUNDUP";
}

/// Returns whether it is radiometerOnly.
bool read_algorithm(const Input& block, Settings& settings) {
  const std::optional<Input> algorithm = block.find_child("algorithm");
  if (!algorithm) return false;
  const std::string type = algorithm->choice(
      "@type", {"singleLevel", "RMCRT_coarseLevel", "dataOnion", "radiometerOnly"}, "singleLevel");
  if (type == "singleLevel" || type == "radiometerOnly") {
    settings.range = read_range(*algorithm);
    algorithm->ignore("coarsenExtraCells", "there is one level");
    return type == "radiometerOnly";
  }
  read_coarsening(block, *algorithm, settings);
  if (type == "RMCRT_coarseLevel") {
    settings.algorithm = Algorithm::coarse_level;
    settings.interpolates_linearly = read_interpolation(*algorithm);
  } else {
    settings.algorithm = Algorithm::data_onion;
    read_halo(*algorithm, settings);
  }
  return false;
}

}  // namespace

Settings::Settings(const Input& block, GasSource gas_source, const Radiation::Options& options)
    : source(gas_source),
      has_given_walls(options.walls_in_extra_cells),
      has_intrusions(options.intrusions) {
  const Input root = block.root();
  if (source == GasSource::input) {
    benchmark = read_benchmark(root);
    temperature = read_uniform(root, "Temperature", benchmark == Benchmark::hot_centre);
    absorption = read_uniform(root, "abskg", benchmark != Benchmark::uniform);
    has_intrusions = !root.children("Intrusion").empty();
  }
  period = count_from_one(options.frequency_in.value_or(block), "calc_frequency", 1);

  single_precision = block.choice("@type", {"double", "float"}, "double") == "float";
  stefan_boltzmann = block.non_negative<double>("StefanBoltzmann", 5.67051e-8);
  varies_by_step = block.get("randomSeed", true);
  latin_hypercube =
      block.choice("rayDirSampleAlgo", {"naive", "LatinHyperCube"}, "naive") == "LatinHyperCube";
  reflects = block.get("allowReflect", true);
  threshold = block.non_negative<double>("Threshold", 0.01);
  scattering = block.non_negative<double>("sigmaScat", 0);
  read_rays(block, read_algorithm(block, *this), *this);
  if (!has_intrusions || algorithm == Algorithm::single_level)
    block.ignore("cellTypeCoarsenLogic", "no intrusion is coarsened");
  block.ignore("ignore_BC_bulletproofing", "the walls are always checked");
  if (block.get("applyFilter", false)) block.refuse("applyFilter", "smoothing the results");
}

}  // namespace selvage::components::radiation
