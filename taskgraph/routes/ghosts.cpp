#include "taskgraph/routes/ghosts.hpp"

#include <algorithm>
#include <limits>

#include "taskgraph/routes/reflection.hpp"

namespace selvage {
namespace {

/// Where the walks start. In a domain that is a box, a ghost has one mirror image whoever reads it,
/// and so it meets the right part of a side, also beside another box or across a periodic axis.
Box start_of_walks(const Level& level, const Variable& variable, const Box& home) {
  const BoxSet& points = variable.points->all();
  Box start = points.bounds();
  if (points.volume() != start.volume()) return home.grown({}, stagger(variable.centring));
  for (int axis = 0; axis < 3; ++axis) {
    if (level.grid().periodic[axis] == 0) continue;
    start.lo[axis] = std::numeric_limits<int>::min();
    start.hi[axis] = std::numeric_limits<int>::max();
  }
  return start;
}

/// Finds the source of a ghost beyond a wall by walking to it from the nearest point of the
/// reader's box: along x, then y, then z, turning round at each wall like a billiard ball.
class Tracer {
 public:
  Tracer(const Level& level, const Variable& variable, const Box& home)
      : level_(level),
        variable_(variable),
        points_(variable.points->all()),
        home_(start_of_walks(level, variable, home)) {}

  Ghosts trace(const BoxSet& wanted) && {
    const std::vector<Affine> unchanged(variable_.components);
    BoxSet outside;
    for (const Box& box : wanted) {
      if (points_.size() == 1 && points_.begin()->contains(box)) {
        sources_.push_back({box, {}, unchanged});
        continue;
      }
      arrive({{box, {}, unchanged}});
      outside |= box - level_.images(points_, box);
    }
    if (!variable_.walls) return {std::move(sources_), outside};
    for (const Box& box : outside.coalesce()) split_into_layers({{box, {}, unchanged}}, 0);
    return {std::move(sources_), {}};
  }

 private:
  /// A term stays on each wall that it has met, and goes with the walker along the other axes.
  struct CarriedTerm : WallTerm {
    Int3 is_fixed;
    bool is_extrapolated;
  };
  /// Its shift leads to where it stands now.
  struct Walker : GhostSource {
    std::vector<CarriedTerm> carried = {};
  };

  static Box place_of(const Walker& walker) { return walker.ghosts.shifted(walker.shift); }
  static Walker part_at(Walker walker, const Box& place) {
    walker.ghosts = place.shifted(-walker.shift);
    return walker;
  }

  /// Ghosts walk together only if they are equally far out on each axis.
  void split_into_layers(const Walker& walker, int axis) {
    if (axis == 3) {
      start_along(walker, -walker.shift, 0);
      return;
    }
    const Box& box = walker.ghosts;
    for (int layer = box.lo[axis]; layer < box.hi[axis];) {
      const int nearest = std::clamp(layer, home_.lo[axis], home_.hi[axis] - 1);
      const int end = nearest == layer ? std::min(box.hi[axis], home_.hi[axis]) : layer + 1;
      Walker part = walker;
      part.ghosts = box.sliced(axis, layer, end);
      part.shift[axis] = nearest - layer;
      split_into_layers(part, axis + 1);
      layer = end;
    }
  }

  void start_along(const Walker& walker, Int3 journey, int axis) {
    if (axis == 3) {
      arrive(walker);
    } else {
      walk(walker, journey, face_of(axis, journey[axis] > 0), std::abs(journey[axis]));
    }
  }

  void walk(const Walker& walker, Int3 journey, Face heading, int steps) {
    if (steps == 0) {
      start_along(walker, journey, axis_of(heading) + 1);
      return;
    }
    Walker moved = walker;
    moved.shift += outward(heading);
    const BoxSet open = level_.images(points_, place_of(moved));
    for (const Box& box : open) walk(part_at(moved, box), journey, heading, steps - 1);

    BoxSet blocked = (place_of(moved) - open).shifted(-outward(heading));
    const std::vector<WallZone>& zones = variable_.wall_zones[index_of(heading)];
    for (std::size_t n = zones.size(); n-- > 0 && !blocked.empty();) {
      const BoxSet here =
          n == 0 ? blocked : blocked & level_.images(zones[n].points, place_of(walker));
      for (const Box& box : here) {
        walk(bounced(part_at(walker, box), zones[n], heading, steps), journey, opposite(heading),
             steps - 1);
      }
      blocked -= here;
    }
  }

  static CarriedTerm fixed_at(CarriedTerm term, int axis, int shift, bool on_node) {
    term.shift[axis] = shift;
    term.on_nodes[axis] = on_node ? 1 : 0;
    term.is_fixed[axis] = 1;
    return term;
  }

  /// Completes an odd reflection, whose `mirrored` term has been negated. A function may be
  /// singular at the very end of its wall, so unless a point lies there, that value is extrapolated
  /// too.
  void add_twice_at_end(CarriedTerm mirrored, Face face, int last_point,
                        std::vector<CarriedTerm>& terms) const {
    const int axis = axis_of(face);
    const auto add = [&](double factor, int shift, bool on_node) {
      terms.emplace_back(fixed_at(mirrored, axis, shift, on_node)).weight *= -factor;
    };
    if (stagger(variable_.centring)[axis] == 1) {
      add(2, last_point, true);
    } else {
      add(4, last_point, false);
      add(-2, last_point + (is_high(face) ? 0 : 1), true);
    }
  }

  /// A wall runs through its nodes but past its cells, so only a node takes a step back.
  Walker bounced(Walker walker, const WallZone& zone, Face face, int steps) const {
    const int axis = axis_of(face);
    const int on_wall = stagger(variable_.centring)[axis];
    const double distance = (2 * steps - 1 + on_wall) * level_.grid().spacing[axis];
    const int last_point = walker.shift[axis];
    const auto reflect = [&](int component) {
      return reflection(zone.wall_of(component), variable_, component, axis, distance);
    };
    walker.shift -= outward(face) * on_wall;

    // At a corner, an earlier wall's function is wanted beyond that wall's end, where it may have
    // no value. Extrapolating it keeps the second order.
    for (std::size_t n = 0, earlier = walker.carried.size(); n < earlier; ++n) {
      CarriedTerm& term = walker.carried[n];
      if (term.is_fixed[axis] == 1) continue;
      if (zone.wall_of(term.component).kind == Walls::Kind::symmetry) {
        term.weight *= reflect(term.component).map.scale;
      } else if (term.is_extrapolated) {
        term.weight *= -1;
        add_twice_at_end(term, face, last_point, walker.carried);
      }
    }
    for (int component = 0; component < variable_.components; ++component) {
      Affine& outer = walker.maps[component];
      const auto [inner, weight] = reflect(component);
      const Walls::Wall& wall = zone.wall_of(component);
      if (wall.function && outer.scale != 0) {
        const WallTerm term{wall.function.get(), component, outer.scale * weight, Int3{},
                            stagger(variable_.centring)};
        walker.carried.push_back(fixed_at({term, {}, wall.kind != Walls::Kind::constant}, axis,
                                          last_point + (is_high(face) ? 1 - on_wall : 0), true));
      }
      outer = {outer.scale * inner.scale, outer.scale * inner.offset + outer.offset};
    }
    return walker;
  }

  /// Records the owned points of which the walker's place is a periodic image.
  void arrive(const Walker& walker) {
    for (const Int3 period : level_.periodic_shifts(points_.bounds(), place_of(walker))) {
      for (const Box& box : points_.shifted(period) & place_of(walker)) {
        GhostSource& source = sources_.emplace_back(
            GhostSource{box.shifted(-walker.shift), walker.shift - period, walker.maps});
        for (const CarriedTerm& carried : walker.carried) {
          Int3& shift = source.terms.emplace_back(carried).shift;
          for (int axis = 0; axis < 3; ++axis) {
            shift[axis] = (carried.is_fixed[axis] == 1 ? shift : walker.shift)[axis] - period[axis];
          }
        }
      }
    }
  }

  const Level& level_;
  const Variable& variable_;
  const BoxSet& points_;
  Box home_;
  std::vector<GhostSource> sources_;
};

BoxSet read_from(const Layout& layout, int block, const Box& cells, const GhostNeed& need) {
  BoxSet read;
  for (const GhostNeed::Reader& reader : need.readers)
    read |= read_by(reader, layout, block, cells);
  return read;
}

void add_routes(const GhostSource& source, int owner, const BoxSet& owned,
                std::vector<Route>& routes) {
  for (const Box& part : owned& source.ghosts.shifted(source.shift)) {
    routes.push_back(
        {{part.shifted(-source.shift), source.shift, source.maps, source.terms}, owner});
  }
}

}  // namespace

Ghosts trace_ghosts(const Level& level, const Variable& variable, const Box& home,
                    const BoxSet& wanted) {
  return Tracer(level, variable, home).trace(wanted);
}

BoxSet read_by(const GhostNeed::Reader& reader, const Layout& layout, int block, const Box& cells) {
  const BoxSet read = reach_of(
      reader.map(layout.points_of(*reader.points, block, reader.region, cells)), reader.reach);
  return reader.within ? read & *reader.within : read;
}

std::vector<Holding> holdings_of(const Box& points, const Variable& field, const Layout& layout) {
  const Int3 overhang = field.points->extra() + stagger(field.centring);
  const LevelMap to_blocks{.finer_by = field.coarsening.value_or(LevelMap{}).coarser_by};
  std::vector<Holding> holdings;
  const auto look_at = [&](Int3 shift) {
    const Box image = points.shifted(shift);
    for (const int owner :
         layout.by_place(layout.within(to_blocks(image.grown(overhang)), field.level))) {
      const auto add = [&](const Box& fine) {
        const Box box = field.coarsening ? coarse_within(fine, to_blocks.finer_by) : fine;
        if (box.overlaps(image)) holdings.push_back({owner, box & image, shift});
      };
      if (overhang == Int3{}) {
        add(layout[owner].cells);
      } else {
        std::ranges::for_each(
            layout.points_of(field.coarsening ? *field.fine_points : *field.points, owner), add);
      }
    }
  };
  if (field.centring == Centring::cell || !layout.is_partial(field.level)) {
    look_at({});
    return holdings;
  }
  const Level& level = field.points->level();
  const Box all = level.grid().cells.grown(field.points->extra(), overhang);
  for (const Int3 shift : level.periodic_shifts(all, points)) look_at(-shift);
  return holdings;
}

std::vector<Route> routes_to(const BoxSet& wanted, int block, const Layout& layout,
                             const Program& program, int field) {
  const Variable& variable = program.variables[field];
  const Level& level = variable.points->level();
  const Box home = variable.coarsening
                       ? level.grid().cells
                       : program.levels->counterpart(layout[block].level, layout[block].grid_box,
                                                     variable.level);
  std::vector<Route> routes;
  const BoxSet& all = variable.points->all();
  std::vector<Box> at_sides;
  for (const Box& box : wanted) {
    if (all.size() != 1 || !all.begin()->contains(box)) {
      at_sides.push_back(box);
      continue;
    }
    for (const auto& [owner, points, period] : holdings_of(box, variable, layout))
      routes.push_back({{points.shifted(-period), period, {}}, owner});
  }
  if (at_sides.empty()) return routes;
  for (const GhostSource& source :
       trace_ghosts(level, variable, home, BoxSet::of_disjoint(at_sides)).sources) {
    for (const auto& [owner, points, period] :
         holdings_of(source.ghosts.shifted(source.shift), variable, layout)) {
      const Int3 shift = source.shift + period;
      routes.push_back({{points.shifted(-shift), shift, source.maps, source.terms}, owner});
    }
  }
  return routes;
}

std::vector<Route> routes_into(int block, const Box& cells, const Layout& layout,
                               const Program& program, const GhostNeed& need) {
  BoxSet wanted = read_from(layout, block, cells, need) -
                  program.variables[need.variable].owned_by(layout, block);
  return routes_to(wanted.coalesce(), block, layout, program, need.variable);
}

std::vector<Route> routes_within(int block, const Box& cells, const Layout& layout,
                                 const Program& program, const GhostNeed& need) {
  const Variable& variable = program.variables[need.variable];
  const int grid_box = layout[block].grid_box;
  const BoxSet computed = variable.points->owned_by(grid_box, cells);
  const BoxSet wanted = (read_from(layout, block, cells, need) - computed).coalesce();
  const Box& home = layout.level().boxes()[grid_box].cells;
  std::vector<Route> routes;
  for (const GhostSource& source : trace_ghosts(layout.level(), variable, home, wanted).sources) {
    add_routes(source, block, computed, routes);
  }
  return routes;
}

}  // namespace selvage
