#include <selvage/boxes.hpp>

#include "core/grid/box_set.hpp"

namespace selvage {

std::vector<Box> without(const std::vector<Box>& boxes, const std::vector<Box>& holes) {
  BoxSet rest;
  for (const Box& box : boxes) rest |= box;
  for (const Box& hole : holes) rest -= hole;
  return {rest.begin(), rest.end()};
}

}  // namespace selvage
