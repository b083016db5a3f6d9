// How a task declares what it does with particles.
#pragma once

#include <selvage/access.hpp>
#include <selvage/particle_views.hpp>
#include <selvage/particles.hpp>

namespace selvage {

namespace detail {

struct Over {
  Particles particles;
  Where where;
};

/// Takes a new particle, and the address of each of its values.
using Cradle = std::function<void(std::int64_t id, Vec3 position, const void* const* values)>;

struct SourceDeclaration {
  std::string name;
  Over over;
  std::vector<Variable> fields;
  std::function<void(const Point&, const Cradle&)> create;

  /// All that it gives a value.
  std::vector<Variable> variables() const {
    std::vector all{over.particles.position().variable(), over.particles.id().variable()};
    all.insert(all.end(), fields.begin(), fields.end());
    return all;
  }
};

}  // namespace detail

/// For a kernel that is called for each of these particles, or for a source of them.
inline detail::Over over(Particles particles, Where where = {}) {
  where.centring = Centring::cell;
  return {std::move(particles), std::move(where)};
}

/// Takes the new particles of a source, with a value for each of its fields.
template <class... Values>
class Births {
 public:
  explicit Births(const detail::Cradle& cradle) : cradle_(&cradle) {}

  /// No two particles of a set may share an identifier. The position may be anywhere.
  void add(std::int64_t id, Vec3 position, const Values&... values) const {
    const void* const addresses[] = {&values..., nullptr};
    (*cradle_)(id, position, addresses);
  }

 private:
  const detail::Cradle* cradle_;
};

/// The task gets the `Bins` of the cells in the halo. Their particles have the values that they had
/// at the start of the step, in each field of the set that the task reads.
inline detail::Argument<Bins> reads(const Particles& particles, Halo halo = {}) {
  return {{detail::bins_of(particles), detail::Mode::reads, false, halo}};
}

/// A kernel over these particles gets their `Fates`. `complaint` says what is wrong with one that
/// it lets fail, such as "has turned inside out".
inline detail::Argument<Fates> modifies(const Particles& particles, std::string complaint = {}) {
  return {{.variable = detail::fates_of(particles),
           .mode = detail::Mode::modifies,
           .complaint = std::move(complaint)}};
}

template <class T>
detail::Argument<ParticleIn<T>> reads(const ParticleField<T>& field) {
  return {{field.variable(), detail::Mode::reads}};
}
template <class T>
detail::Argument<ParticleIn<T>> reads(const detail::Old<ParticleField<T>>& field) {
  return {{field.variable, detail::Mode::reads, true}};
}
template <class T>
detail::Argument<ParticleOut<T>> computes(const ParticleField<T>& field) {
  return {{field.variable(), detail::Mode::computes}};
}
template <class T>
detail::Argument<ParticleInOut<T>> modifies(const ParticleField<T>& field) {
  return {{field.variable(), detail::Mode::modifies}};
}

}  // namespace selvage
