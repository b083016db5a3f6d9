#include "rcs/files.hpp"

#include "boundary_elements/text.hpp"

namespace selvage::components::radar {
namespace {

/// `row(n)` gives the components of item n.
template <class Row>
void add_array(std::ostream& file, const char* type, const std::string& name, int components,
               std::size_t count, const Row& row) {
  file << "<DataArray type=\"" << type << "\" Name=\"" << name << "\" NumberOfComponents=\""
       << components << "\" format=\"ascii\">\n";
  for (std::size_t n = 0; n < count; ++n) {
    for (const auto value : row(n)) file << value << ' ';
    file << '\n';
  }
  file << "</DataArray>\n";
}

void add_current(std::ostream& file, const std::string& name, const SurfaceCurrent& current) {
  const auto parts = [&](std::size_t face, const Complex& turn) {
    const auto& [x, y, z] = current[face];
    return std::array{(x * turn).real(), (y * turn).real(), (z * turn).real()};
  };
  add_array(file, "Float64", name + "_magnitude", 1, current.size(), [&](std::size_t face) {
    const auto& [x, y, z] = current[face];
    return std::array{std::sqrt(std::norm(x) + std::norm(y) + std::norm(z))};
  });
  add_array(file, "Float64", name + "_real", 3, current.size(),
            [&](std::size_t face) { return parts(face, 1); });
  add_array(file, "Float64", name + "_imaginary", 3, current.size(),
            [&](std::size_t face) { return parts(face, {0, -1}); });
}

}  // namespace

std::string monostatic_table(const Settings& settings, double frequency, const Solution& solution) {
  std::string table = "frequency,theta,phi,VV,HH,VH,HV\n";
  for (int n = 0; n < settings.radars.size(); ++n) {
    const auto [theta, phi] = settings.radars[n];
    const auto [vv, hh, vh, hv] = solution.monostatic[n];
    bem::add_csv_row(table, {frequency, theta, phi, vv, hh, vh, hv});
  }
  return table;
}

std::string bistatic_table(const Settings& settings, double frequency, const Solution& solution) {
  std::string table = "frequency,theta,phi,receiver_theta,receiver_phi,VV,HH,VH,HV\n";
  const std::vector<Direction> receivers = settings.receivers.directions();
  auto next = solution.bistatic.begin();
  for (const Direction& radar : settings.radars.directions()) {
    for (const Direction& receiver : receivers) {
      const auto [vv, hh, vh, hv] = *next++;
      bem::add_csv_row(
          table, {frequency, radar.theta, radar.phi, receiver.theta, receiver.phi, vv, hh, vh, hv});
    }
  }
  return table;
}

std::string currents_file(const Settings& settings, const Solution& solution, std::size_t radar) {
  const IndexedMesh& mesh = settings.conductor.mesh;
  std::ostringstream file;
  file.precision(9);
  file << "<?xml version=\"1.0\"?>\n<VTKFile type=\"PolyData\" version=\"1.0\">\n<PolyData>\n"
       << "<Piece NumberOfPoints=\"" << mesh.vertices.size() << "\" NumberOfPolys=\""
       << mesh.faces.size() << "\">\n<Points>\n";
  add_array(file, "Float64", "points", 3, mesh.vertices.size(),
            [&](std::size_t n) { return std::span(mesh.vertices[n].values); });
  file << "</Points>\n<Polys>\n";
  add_array(file, "Int64", "connectivity", 1, mesh.faces.size(),
            [&](std::size_t n) { return mesh.faces[n]; });
  add_array(file, "Int64", "offsets", 1, mesh.faces.size(),
            [](std::size_t n) { return std::array{3 * (n + 1)}; });
  file << "</Polys>\n<CellData Scalars=\"V_magnitude\">\n";
  add_current(file, "V", solution.currents[2 * radar]);
  add_current(file, "H", solution.currents[2 * radar + 1]);
  file << "</CellData>\n</Piece>\n</PolyData>\n</VTKFile>\n";
  return file.str();
}

}  // namespace selvage::components::radar
