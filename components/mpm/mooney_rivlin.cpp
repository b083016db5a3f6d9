// A compressible Mooney-Rivlin solid.
#include "elastic.hpp"

namespace selvage::components::solids {
namespace {

struct MooneyRivlin {
  double c1;
  double c2;
  double poisson;
  double c3 = c1 / 2 + c2;
  double c4 = (c1 * (5 * poisson - 2) + c2 * (11 * poisson - 5)) / (2 * (1 - 2 * poisson));

  constexpr double first_stiffness() const {
    return 4 * (c1 + c2) * (1 - poisson) / (1 - 2 * poisson);
  }

  SELVAGE_FUNCTION Response respond(const Strain& strain) const {
    const Tensor square = product(strain.b, strain.b);
    const double i1 = trace(strain.b);
    const double i2 = 0.5 * (i1 * i1 - trace(square));
    const double i3 = strain.j * strain.j;
    const double inverse = 1 / strain.j;
    const double squeeze = 2 * c3 / (i3 * i3 * i3);
    const Tensor stress =
        2 * inverse *
        ((c1 + i1 * c2) * strain.b - c2 * square + diagonal(i3 * (2 * c4 * (i3 - 1) - squeeze)));
    double least = stress[0] < stress[4] ? stress[0] : stress[4];
    least = stress[8] < least ? stress[8] : least;
    return {stress, (4 * (c1 + c2 * i2) - least) * inverse + 8 * (squeeze + c4 * (2 * i3 - 1))};
  }

  SELVAGE_FUNCTION double energy(const Strain& strain) const {
    const double i1 = trace(strain.b);
    const double i2 = 0.5 * (i1 * i1 - trace(product(strain.b, strain.b)));
    const double i3 = strain.j * strain.j;
    return c1 * (i1 - 3) + c2 * (i2 - 3) + c3 * (1 / (i3 * i3) - 1) + c4 * (i3 - 1) * (i3 - 1);
  }
};

MooneyRivlin read_mooney_rivlin(const Input& block) {
  const MooneyRivlin model{block.get<double>("he_constant_1"), block.get<double>("he_constant_2"),
                           block.get<double>("he_PR")};
  if (model.poisson <= -1 || model.poisson >= 0.5) {
    block.child("he_PR").fail("<he_PR> is out of range", "Use a ratio above -1 and below 0.5");
  }
  if (model.c1 + model.c2 <= 0) {
    block.child("he_constant_1")
        .fail("this material has no stiffness", "Make the sum of the constants positive");
  }
  return model;
}

}  // namespace

std::unique_ptr<Solid> make_mooney_rivlin(const Input& block) {
  return std::make_unique<Elastic<MooneyRivlin>>(read_mooney_rivlin(block));
}

}  // namespace selvage::components::solids
