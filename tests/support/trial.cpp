#include "trial.hpp"

#include "partition.hpp"

namespace selvage::test {
namespace {

std::vector<Block> random_blocks(const Level& level, Dice& dice) {
  if (dice.one_in(4)) return partition(level, world().size());
  std::vector<Block> blocks;
  for (int index = 0; index < std::ssize(level.boxes()); ++index) {
    const GridBox& box = level.boxes()[index];
    for_each_index(box.patches(), [&](Int3 patch) {
      const Box patches{patch, patch + Int3::filled(1)};
      blocks.push_back(
          {index, patches, box.cells_of(patches), dice.between(0, 59) % world().size()});
    });
  }
  return dice.one_in(3) ? blocks : merge_blocks(blocks);
}

Target random_target(const Level& level, Dice& dice) {
  const int threads = dice.between(1, 3);
  return {backend().processor(), threads, 1 + level.cells().volume() / dice.between(1, 12)};
}

template <class T>
std::vector<double> read_as(const Storage& storage, const Variable& field, std::int64_t step,
                            int block, const Box& box, int component) {
  std::vector<T> values(box.volume());
  storage.read(field, step, block, box, component, values.data());
  return {values.begin(), values.end()};
}

}  // namespace

Trial::Trial(const Model& model, unsigned seed)
    : model_(model),
      dice_(seed),
      layout_(model.level(), random_blocks(model.level(), dice_)),
      target_(random_target(model.level(), dice_)),
      plans_(compile(model.program(), layout_, world().rank(), target_)),
      runtime_(model.program(), layout_, plans_, world(), backend(),
               {.workers = target_.processor == Target::Processor::team ? 1 : target_.threads,
                .shuffle_seed = seed + world().rank()}) {
  runtime_.initialize(0);
}

void Trial::advance(int steps, double dt) {
  for (int n = 0; n < steps; ++n) {
    newest_ = {newest_.number + 1, newest_.time + newest_.dt, dt};
    runtime_.submit(newest_);
  }
  runtime_.wait(newest_.number);
}

std::vector<double> Trial::values(const Variable& field, int block, const Box& box,
                                  int component) const {
  constexpr std::array readers{read_as<double>, read_as<float>, read_as<std::int32_t>,
                               read_as<std::int64_t>};
  return readers.at(static_cast<int>(field.scalar))(runtime_.storage(), field, newest_.number,
                                                    block, box, component);
}

void Trial::expect_field(const std::string& name,
                         const std::function<double(Int3, int)>& expected) {
  const Variable& field = model_.variable(name);
  std::int64_t checked = 0;
  std::int64_t wrong = 0;
  for (const int block : layout_.owned_by(world().rank())) {
    for (const Box& box : field.points->owned_by(layout_[block].grid_box, layout_[block].cells)) {
      checked += box.volume();
      for (int component = 0; component < field.components; ++component) {
        const std::vector<double> found = values(field, block, box, component);
        auto value = found.begin();
        for_each_index(box, [&](Int3 index) {
          if (const double wanted = expected(index, component); *value != wanted && wrong++ == 0) {
            ADD_FAILURE() << name << to_string(index) << ", component " << component << ", step "
                          << newest_.number << ": " << *value << ", not " << wanted;
          }
          ++value;
        });
      }
    }
  }
  EXPECT_EQ(world().sum(static_cast<double>(checked)), field.points->all().volume());
}

std::vector<double> Trial::result(const std::string& name) {
  const std::span<const double> result = runtime_.result(model_.number_of(name), newest_.number);
  return {result.begin(), result.end()};
}

}  // namespace selvage::test
