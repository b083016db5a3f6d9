// The *cells of walls*: those of intrusions, and the extra cells beyond a side that is a wall.
// Their fields are updated in place, so the cells of the gas cost next to nothing.
#pragma once

#include "arches/walls/walls.hpp"

namespace selvage::components::fire::wall {

/// The factor from the area of a cell's faces to that of the real surface.
inline const std::string area_factor = "alpha_geom";
inline const std::string true_temperature = "true_wall_temperature";
/// That at the end of the step before, which the gas and the particles meet.
inline const std::string met_temperature = ".wall temperature";

/// To the neighbour beyond a face, in the order of `all_faces`.
constexpr Int3 step_over(int face) { return (2 * (face % 2) - 1) * unit(face / 2); }

SELVAGE_FUNCTION double face_area(const Point& p, int face) {
  return p.spacing()[(face / 2 + 1) % 3] * p.spacing()[(face / 2 + 2) % 3];
}
SELVAGE_FUNCTION double volume_of(const Point& p) { return face_area(p, 0) * p.spacing()[0]; }

constexpr bool is_solid(std::int32_t type) {
  return type == static_cast<int>(CellType::wall) || type == static_cast<int>(CellType::intrusion);
}

/// The faces at which a wall's cell meets the gas.
struct Exposure {
  std::int32_t bits;

  constexpr bool has(int face) const { return ((bits >> face) & 1) != 0; }
  constexpr int count() const {
    int faces = 0;
    for (int face = 0; face < 6; ++face) faces += has(face) ? 1 : 0;
    return faces;
  }
  SELVAGE_FUNCTION double area(const Point& p) const {
    double sum = 0;
    for (int face = 0; face < 6; ++face) sum += has(face) ? face_area(p, face) : 0;
    return sum;
  }
  /// The mean over those faces of the radiation that comes in. `fluxes` are the `flux_labels`.
  SELVAGE_FUNCTION double incident(const Point& p, const PerMaterial<In<double>>& fluxes) const {
    double power = 0;
    for (int face = 0; face < 6; ++face) {
      if (has(face)) power += face_area(p, face) * fluxes(p + step_over(face), face);
    }
    return power / area(p);
  }
};

inline CellField<std::int32_t> exposures() { return {".wall faces", ExtraCells{1}}; }
/// The number of the region of <WallHT> in which an exposed cell lies, and else -1.
inline CellField<std::int32_t> region_numbers() { return {".wall region", ExtraCells{1}}; }

/// By the face of a wall's cell: the flux that the cell beyond it sends back. `asker` gets the
/// error if no radiation is computed.
std::vector<std::string> flux_labels(const Input& asker, Setup& setup);

/// Some cells of walls, and the halo that reaches the gas beside them but nothing beyond the
/// domain.
struct Piece {
  Where where;
  Halo halo;
  bool is_side;
};
/// They hold each cell of a wall once.
std::vector<Piece> pieces(const Stage& stage);

/// For the constructor of a model that reads `exposures`, `area_factor` or `met_temperature`.
void need_walls(const Input& asker, Setup& setup);

/// Fields on the cells of walls, which start from 0.
class Fields {
 public:
  Fields() = default;
  Fields(std::vector<std::string> labels, Setup& setup);

  void clear(Stage& stage) const;
  /// As one argument, a `PerMaterial<InOut<double>>`.
  auto update(Stage& stage) const {
    std::vector<CellField<double>> fields;
    fields.reserve(labels_.size());
    for (const std::string& label : labels_) fields.push_back(stage.in_place(label));
    return modifies(fields);
  }

 private:
  std::vector<std::string> labels_;
};

/// Moves a value by a share of the way to a new one.
constexpr double relaxed(double before, double target, double share) {
  return (1 - share) * before + share * target;
}

/// The <src>s of the input.
std::vector<Input> sources_of(const Setup& setup);

}  // namespace selvage::components::fire::wall
