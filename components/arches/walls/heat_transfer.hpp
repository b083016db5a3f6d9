// What the <model>s of <WallHT> share.
#pragma once

#include "arches/walls/cells.hpp"

namespace selvage::components::fire::wall {

/// When and how far the walls follow the radiation.
struct Pace {
  int period = 1;
  double share = 1;

  /// `every` also runs a task in step 1.
  SELVAGE_FUNCTION bool is_due(const Point& p) const { return p.step() % period == 0; }
};

/// The numbers of a model's regions, among those of all.
struct Regions {
  int first = 0;
  int count = 0;

  constexpr bool have(int number) const { return number >= first && number < first + count; }
};

struct Plan {
  Pace pace;
  std::vector<std::string> fluxes;
  /// Of each region. One without a shape takes all the sides, but no intrusion.
  std::vector<std::optional<Shape>> shapes;
};

double read_relaxation(const Input& block);
double read_emissivity(const Input& region);

/// The model `coal_region_ht`, which adds its regions to the plan.
std::unique_ptr<Model> ash_walls(const Input& block, Setup& setup, Plan& plan);
/// The porosity of that model's loose layer.
double loose_porosity(const Input& block);

/// The rate at which each class adds to the deposit's volume, and that times its diameter.
inline const std::string volume_flows = "d_vol_ave_den";
inline const std::string diameter_flows = "d_vol_ave_num";

}  // namespace selvage::components::fire::wall
