// The absorption and the scattering of each class of particles.
#include <numbers>

#include "arches/coal/coal.hpp"
#include "arches/radiation/properties.hpp"

namespace selvage::components::fire::optics {
namespace {

/// The cross sections of one particle, in m^2.
struct CrossSections {
  double efficiency = 0;  ///< Of absorption, if there is no table.
  ClassicTable table{};   ///< By diameter and temperature.
  int absorbing = -1;     ///< Its columns.
  int scattering = -1;
};

struct AbsorbByParticles {
  static constexpr HeavyKernel on_gpu{};
  CrossSections sections;
  double absorption_modifier;
  double scattering_modifier;

  KOKKOS_FUNCTION void operator()(Point p, InTable<0> numbers, In<std::int64_t> open,
                                  PerMaterial<In<double>> counts, PerMaterial<In<double>> sizes,
                                  PerMaterial<In<double>> temperatures,
                                  PerMaterial<Out<double>> classes, Out<double> absorption,
                                  Out<double> scattering) const {
    const bool is_gas = Openings{open[p]}.is_open();
    double absorbed = 0;
    double scattered = 0;
    for (int n = 0; n < classes.size(); ++n) {
      const double size = sizes(p, n);
      double area = sections.efficiency * (std::numbers::pi / 4) * size * size;
      if (sections.absorbing >= 0) {
        const ClassicTable::Place place = sections.table.at(numbers, {size, temperatures(p, n), 0});
        area = math::max(place[sections.absorbing], 0);
        if (sections.scattering >= 0)
          scattered += counts(p, n) * math::max(place[sections.scattering], 0);
      }
      absorbed += classes(p, n) = is_gas ? absorption_modifier * counts(p, n) * area : 0;
    }
    absorption[p] = absorbed;
    scattering[p] = is_gas ? scattering_modifier * scattered : 0;
  }
};

std::string particle_label(const Input& block, const char* tag, const std::string& role) {
  const auto given = block.find<std::string>(tag);
  return given ? *given : coal::role(block, role);
}

class ParticleAbsorption final : public Property {
 public:
  ParticleAbsorption(const Input& block, Setup& setup)
      : name_(block.get<std::string>("@label")),
        kernel_{{},
                block.non_negative<double>("absorption_modifier", 1.0),
                block.non_negative<double>("scattering_modifier", 1.0)},
        radiates_as_gas_(block.get("radiateAtGasTemp", true)) {
    const int count = coal::class_count(block);
    const std::string size = particle_label(block, "part_size_label", "size");
    const std::string temperature = particle_label(block, "part_temp_label", "temperature");
    for (int n = 0; n < count; ++n) {
      counts_.push_back(setup.use(coal::of_class(coal::weights, n), block));
      sizes_.push_back(setup.use(coal::of_class(size, n), block));
      temperatures_.push_back(setup.use(coal::of_class(temperature, n), block));
      setup.provide(classes_.emplace_back(coal::of_class(name_, n)));
    }
    setup.provide(name_);
    if (supported(block, "subModel", {"tabulated", "basic"}) == "basic") {
      kernel_.sections.efficiency = block.non_negative<double>("Qabs", 0.8);
      ignore_tags(block, {"model_type", "complex_ir_real", "complex_ir_imag", "const_asymmFact"},
                  "'basic' takes only <Qabs>");
    } else {
      read_table(block, setup);
    }
  }

  void describe(RadiatingMedium& medium) const override {
    for (std::size_t n = 0; n < classes_.size(); ++n) {
      medium.particles.push_back(classes_[n]);
      medium.temperatures.push_back(radiates_as_gas_ ? label::temperature : temperatures_[n]);
    }
  }

 private:
  void read_table(const Input& block, Setup& setup) {
    const Input path = block.child("TablePath");
    const TableFile file(path);
    const std::string mean =
        block.choice("model_type", {"planck", "rossland"}) == "planck" ? "planck" : "ross";
    const auto column = [&](const char* kind) {
      const auto found = std::ranges::find(file.columns, mean + kind);
      return found == file.columns.end() ? -1 : static_cast<int>(found - file.columns.begin());
    };
    kernel_.sections = {0, file.layout, column("_abs"), column("_scat")};
    if (file.layout.axes != 2 || kernel_.sections.absorbing < 0)
      path.fail("this is no table of '" + mean + "_abs' by diameter and temperature",
                "Name one that is");
    numbers_ = constants("cross sections", file.numbers);
    asymmetry_ = block.get("const_asymmFact", 0.0);
    if (std::abs(asymmetry_) > 1)
      block.child("const_asymmFact").fail("the phase function would be negative", "Use -1 to 1");
    if (!scatters()) return;
    setup.provide(label::scattering);
    setup.provide(label::asymmetry);
  }

  bool scatters() const { return kernel_.sections.scattering >= 0; }

  void compute(Stage& stage) const override {
    std::vector<CellField<double>> classes;
    classes.reserve(classes_.size());
    for (const std::string& each : classes_) classes.push_back(stage.renew(each, once(stage)));
    const CellField<double> sum = stage.renew(name_, once(stage));
    const CellField<double> scattering =
        scatters() ? stage.renew(label::scattering, once(stage)) : stage.temporary("no scattering");
    if (!stage.is_initial) {
      const auto counts = stage.read_all(counts_);
      const auto sizes = stage.read_all(sizes_);
      stage.tasks.kernel("particle absorption", kernel_, reads(numbers_), reads(openings()), counts,
                         sizes, stage.read_all(temperatures_), computes(classes), computes(sum),
                         computes(scattering));
      return;
    }
    classes.insert(classes.end(), {sum, scattering});
    for (const CellField<double>& field : classes)
      stage.tasks.kernel("clear", Fill<double>{}, computes(field));
    if (scatters())
      stage.tasks.kernel("asymmetry", Fill<double>{asymmetry_},
                         computes(stage.renew(label::asymmetry, once(stage))));
  }

  std::string name_;
  AbsorbByParticles kernel_;
  bool radiates_as_gas_;
  double asymmetry_ = 0;
  LookupTable<0> numbers_ = constants("cross sections", {0});
  std::vector<std::string> counts_;
  std::vector<std::string> sizes_;
  std::vector<std::string> temperatures_;
  std::vector<std::string> classes_;
};

}  // namespace

std::unique_ptr<Model> particle_absorption(const Input& block, Setup& setup) {
  return std::make_unique<ParticleAbsorption>(block, setup);
}

}  // namespace selvage::components::fire::optics
