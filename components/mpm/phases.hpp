// The phases of a step that are neither contact, loads, heat nor measures.
#pragma once

#include "mpm/settings.hpp"

namespace selvage::components::solids {

/// Gives the nodes their mass, velocity and internal force, and the heat of the materials that
/// conduct.
void spread_momentum(Tasks& tasks, const Settings& settings, const std::vector<int>& conducting);
/// Gives them their volume and stress, and adds what the gradients of the velocity give.
void spread_others(Tasks& tasks, const Settings& settings);

/// Finds the next velocities, before contact and walls.
void accelerate(Tasks& tasks, const Settings& settings);
/// Finds the accelerations after those, and moves the nodes whose motion is prescribed.
void settle_nodes(Tasks& tasks, const Settings& settings);

/// These are for one material. `complaint` is about a particle that has turned inside out.
void start_particles(Tasks& tasks, const Settings& settings, int material, double hottest,
                     const Min<>& step_size);
void move_particles(Tasks& tasks, const Settings& settings, int material,
                    const std::string& complaint, const Min<>& step_size);
/// As `rmpmice` moves them: with their own velocity, without stress, and with no limit on the step.
void move_rigidly(Tasks& tasks, const Settings& settings, int material, const Min<>& step_size);
void insert_particles(Tasks& tasks, const Settings& settings, int material);

}  // namespace selvage::components::solids
