#include <sys/mman.h>
#include <unistd.h>
#include <selvage/shared_library.hpp>

#include <cstdio>
#include <memory>
#include <span>
#include <system_error>
#include <unordered_map>

#include "boundary_elements/mesh_file.hpp"

#ifdef SELVAGE_GMSH
extern "C" {
#include <gmshc.h>
}
#endif

namespace selvage::components::bem {

#ifdef SELVAGE_GMSH

namespace {

/// It is never finalised, since a Gmsh that was built with MPI would end that too.
const SharedLibrary& gmsh() {
  static const SharedLibrary library = [] {
    SharedLibrary loaded(SELVAGE_GMSH, SELVAGE_GMSH_FILE, "Install Gmsh (Debian: libgmsh-dev)");
    const auto initialize = loaded.function<decltype(gmshInitialize)>("gmshInitialize");
#if GMSH_API_VERSION_MAJOR == 4 && GMSH_API_VERSION_MINOR < 9
    initialize(0, nullptr, 0, nullptr);
#else
    initialize(0, nullptr, 0, 0, nullptr);
#endif
    loaded.function<decltype(gmshOptionSetNumber)>("gmshOptionSetNumber")("General.Terminal", 0,
                                                                          nullptr);
    return loaded;
  }();
  return library;
}

/// An array that Gmsh allocates.
template <class T>
struct GmshArray {
  GmshArray() = default;
  GmshArray(const GmshArray&) = delete;
  GmshArray& operator=(const GmshArray&) = delete;
  ~GmshArray() { release(data); }

  decltype(&gmshFree) release = gmsh().function<decltype(gmshFree)>("gmshFree");
  T* data = nullptr;
  std::size_t size = 0;
};

template <class Function, class... Arguments>
void call_gmsh(const char* name, Arguments... arguments) {
  int status = 0;
  gmsh().function<Function>(name)(arguments..., &status);
  if (status == 0) return;
  GmshArray<char> cause;
  gmsh().function<decltype(gmshLoggerGetLastError)>("gmshLoggerGetLastError")(&cause.data, nullptr);
  throw BadMesh(std::string("Gmsh cannot read it: ") + cause.data);
}

/// Gmsh reads only from files, so it gets one that is in memory.
void load_into_gmsh(std::string_view bytes) {
  const int descriptor = memfd_create("mesh", MFD_CLOEXEC);
  const auto close_file = [](std::FILE* open) { std::fclose(open); };
  const std::unique_ptr<std::FILE, decltype(close_file)> file(fdopen(descriptor, "w"), close_file);
  if (!file || std::fwrite(bytes.data(), 1, bytes.size(), file.get()) != bytes.size() ||
      std::fflush(file.get()) != 0) {
    throw std::system_error(errno, std::generic_category(), "the mesh cannot be handed to Gmsh");
  }
  call_gmsh<decltype(gmshClear)>("gmshClear");
  call_gmsh<decltype(gmshMerge)>("gmshMerge",
                                 ("/proc/self/fd/" + std::to_string(descriptor)).c_str());
}

std::unordered_map<std::size_t, Vec3> nodes_in_gmsh() {
  GmshArray<std::size_t> tags;
  GmshArray<double> places;
  GmshArray<double> unused;
  call_gmsh<decltype(gmshModelMeshGetNodes)>("gmshModelMeshGetNodes", &tags.data, &tags.size,
                                             &places.data, &places.size, &unused.data, &unused.size,
                                             -1, -1, 0, 0);
  std::unordered_map<std::size_t, Vec3> nodes;
  for (std::size_t n = 0; n < tags.size; ++n)
    nodes[tags.data[n]] = {places.data[3 * n], places.data[3 * n + 1], places.data[3 * n + 2]};
  return nodes;
}

}  // namespace

Surface read_with_gmsh(std::string_view bytes) {
  // Gmsh would run any other text as a script.
  if (!bytes.starts_with("$MeshFormat"))
    throw BadMesh("the file does not start with $MeshFormat", "Export it as Gmsh's 2.2 or 4.1");
  if (bytes.find("$EndElements") == std::string_view::npos)
    throw BadMesh("the file is truncated: it has no $EndElements");
  load_into_gmsh(bytes);
  const std::unordered_map<std::size_t, Vec3> nodes = nodes_in_gmsh();
  GmshArray<int> types;
  call_gmsh<decltype(gmshModelMeshGetElementTypes)>("gmshModelMeshGetElementTypes", &types.data,
                                                    &types.size, 2, -1);
  Surface surface;
  for (const int type : std::span(types.data, types.size)) {
    for (const int sides : {3, 4}) {
      GmshArray<std::size_t> corners;
      call_gmsh<decltype(gmshModelMeshGetElementFaceNodes)>("gmshModelMeshGetElementFaceNodes",
                                                            type, sides, &corners.data,
                                                            &corners.size, -1, 1, 0, 1);
      for (std::size_t first = 0; first < corners.size; first += sides) {
        const auto at = [&](int corner) { return nodes.at(corners.data[first + corner]); };
        for (int last = 2; last < sides; ++last)
          surface.push_back({{at(0), at(last - 1), at(last)}});
      }
    }
  }
  call_gmsh<decltype(gmshClear)>("gmshClear");
  return surface;
}

#else

Surface read_with_gmsh(std::string_view /*bytes*/) {
  throw BadMesh("this Selvage was built without Gmsh, which reads .msh",
                "Install it (Debian: libgmsh-dev), and configure and build again");
}

#endif

}  // namespace selvage::components::bem
