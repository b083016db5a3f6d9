#include "boundary_elements/galerkin_matrix.hpp"

namespace selvage::components::bem {

GalerkinMatrix::GalerkinMatrix(std::span<const Ball> balls, FarFormula far)
    : size_(static_cast<int>(balls.size())),
      far_(std::move(far)),
      fields_(balls.size() * far_.fields) {
  for (const Ball& ball : balls) {
    for (int axis = 0; axis < 3; ++axis) centres_[axis].push_back(ball.centre[axis]);
    radii_.push_back(ball.radius);
  }
}

std::vector<NearEntry> GalerkinMatrix::near_entries(const MatrixBlock& block) const {
  std::vector<NearEntry> entries;
  for (int j = block.column; j < block.column + block.columns; ++j) {
    const auto is_near = [&](int i) {
      const double x = centres_[0][i] - centres_[0][j];
      const double y = centres_[1][i] - centres_[1][j];
      const double z = centres_[2][i] - centres_[2][j];
      const double reach = radii_[i] + radii_[j];
      return x * x + y * y + z * z <= reach * reach;
    };
    std::int64_t count = 0;  // Counting is a vector loop, and mostly finds none.
    for (int i = block.row; i < block.row + block.rows; ++i) count += is_near(i) ? 1 : 0;
    for (int i = block.row; count > 0; ++i) {
      if (!is_near(i)) continue;
      entries.push_back({i, j, {}});
      --count;
    }
  }
  if (!entries.empty()) integrate(entries);
  return entries;
}

void GalerkinMatrix::fill(int row, int column, MatrixView<Complex> block) const {
  for (int j = 0; j < block.columns && block.rows > 0; ++j)
    far_.fill_column(fields(row), fields(column + j), block.rows, &block(0, j));
  for (const auto& [i, j, value] : near_entries({row, column, block.rows, block.columns}))
    block(i - row, j - column) = {value.real, value.imaginary};
}

Entries GalerkinMatrix::entries() const {
  return [matrix = shared_from_this()](int row, int column, MatrixView<Complex> block) {
    matrix->fill(row, column, block);
  };
}

std::array<Vec3, 2> GalerkinMatrix::box_of(int first, int count) const {
  constexpr double far_away = std::numeric_limits<double>::infinity();
  std::array box{Vec3::filled(far_away), Vec3::filled(-far_away)};
  for (int axis = 0; axis < 3; ++axis) {
    for (int n = first; n < first + count; ++n) {
      box[0][axis] = std::min(box[0][axis], centres_[axis][n] - radii_[n]);
      box[1][axis] = std::max(box[1][axis], centres_[axis][n] + radii_[n]);
    }
  }
  return box;
}

Handle<double[]> GalerkinMatrix::insert_fields(Flow& flow, int first, int count, int owner) const {
  const auto handle = flow.create<double[]>("basis functions",
                                            static_cast<std::size_t>(count) * far_.fields, owner);
  const auto copy = [matrix = shared_from_this(), first, count](Site& /*site*/,
                                                                std::span<double> values) {
    for (int n = 0; n < std::ssize(values); ++n)
      values[n] = matrix->fields(first + n % count)[n / count];
  };
  flow.insert({.name = "basis functions"}, copy, write(handle));
  return handle;
}

Handle<NearEntry[]> GalerkinMatrix::insert_near(Flow& flow, const MatrixBlock& block,
                                                int owner) const {
  const auto handle = flow.create<NearEntry[]>("near entries", 0, owner);
  const auto find = [matrix = shared_from_this(), block](Site& /*site*/,
                                                         Resizable<NearEntry> list) {
    const std::vector<NearEntry> entries = matrix->near_entries(block);
    std::ranges::copy(entries, list.room.begin());
    *list.size = std::ssize(entries);
  };
  flow.insert({.name = "near entries"}, find,
              write_up_to(handle, static_cast<std::size_t>(block.rows) * block.columns));
  return handle;
}

TileAssembly GalerkinMatrix::assembly(Flow& flow, int tile) const {
  std::vector<Handle<double[]>> functions;
  std::vector<std::array<Vec3, 2>> boxes;
  for (int first = 0; first < size_; first += tile) {
    const int count = std::min(tile, size_ - first);
    functions.push_back(insert_fields(flow, first, count, first / tile % flow.ranks()));
    boxes.push_back(box_of(first, count));
  }
  return [matrix = shared_from_this(), &flow, tile, functions, boxes](
             const Insertion& how, const MatrixBlock& block, const Handle<Complex[]>& to) {
    const int i = block.row / tile;
    const int j = block.column / tile;
    const auto overlaps = [&](int axis) {
      return boxes[i][0][axis] <= boxes[j][1][axis] && boxes[j][0][axis] <= boxes[i][1][axis];
    };
    std::vector<Handle<NearEntry[]>> near;
    if (overlaps(0) && overlaps(1) && overlaps(2))
      near.push_back(matrix->insert_near(flow, block, to.owner()));
    const auto describe = [block](std::span<Complex> entries, std::span<const double> tests,
                                  std::span<const double> sources,
                                  const std::vector<std::span<const NearEntry>>& lists) {
      const auto list = lists.empty() ? std::span<const NearEntry>() : lists.front();
      return TileWork{
          block,       {tests.data(), block.rows}, {sources.data(), block.columns},
          list.data(), std::ssize(list),           reinterpret_cast<Parts*>(entries.data())};
    };
    flow.insert(how, matrix->far_.assemble, describe, write(to), read(functions[i]),
                read(functions[j]), read(near));
  };
}

}  // namespace selvage::components::bem
