// Fields whose values the input gives.
#include "arches/models/gas_models.hpp"

namespace selvage::components::fire::gas_models {
namespace {

class CellConstant final : public Property {
 public:
  CellConstant(const Input& block, Setup& setup)
      : Property(block, setup, Phase::before_table), value_(block.get("constant", 0.0)) {}

 private:
  void compute(Stage& stage) const override {
    stage.tasks.kernel("constant", Fill<double>{value_}, computes(stage.renew(own_label())));
  }

  double value_;
};

struct Patchwork {
  Shape shape;
  bool is_inverted;
  double value;
};

struct PaintRegions {
  const std::vector<Patchwork>* regions;
  double elsewhere;

  void operator()(Point p, Out<double> field) const {
    double value = elsewhere;
    for (const Patchwork& region : *regions) {
      if (region.shape.contains(p.position()) != region.is_inverted) value = region.value;
    }
    field[p] = value;
  }
};

class ConstantProperty final : public Model {
 public:
  ConstantProperty(const Input& block, Setup& setup) : label_(provide_own(setup, block)) {
    supported_type(block, "grid", {"CC"});
    const std::optional<Input> list = block.find_child("regions");
    if (!list) {
      value_ = block.get<double>("value");
      return;
    }
    for (const Input& region : at_least_one(*list, "region")) {
      regions_.push_back({setup.shapes.read(region.child("geom_object")), region.flag("inverted"),
                          region.get<double>("value")});
    }
  }

  void declare(Stage& stage, Phase phase) const override {
    if (phase != Phase::start) return;
    stage.tasks.host_kernel("constant", PaintRegions{&regions_, value_},
                            computes(stage.renew(label_)));
  }

 private:
  std::string label_;
  double value_ = 0;
  std::vector<Patchwork> regions_;
};

}  // namespace

void add_constants(Catalogue& catalogue) {
  catalogue.properties.add<CellConstant>("cc_constant").add<ConstantProperty>("constant_property");
}

}  // namespace selvage::components::fire::gas_models
