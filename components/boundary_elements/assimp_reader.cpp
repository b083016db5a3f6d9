#include <selvage/shared_library.hpp>

#include <memory>
#include <span>

#include "boundary_elements/mesh_file.hpp"

#ifdef SELVAGE_ASSIMP
#include <assimp/cimport.h>
#include <assimp/postprocess.h>
#include <assimp/scene.h>
#endif

namespace selvage::components::bem {

#ifdef SELVAGE_ASSIMP

Surface read_with_assimp(std::string_view bytes, const std::string& format) {
  static const SharedLibrary assimp(SELVAGE_ASSIMP, SELVAGE_ASSIMP_FILE,
                                    "Install Assimp (Debian: libassimp-dev)");
  const auto import = assimp.function<decltype(aiImportFileFromMemory)>("aiImportFileFromMemory");
  const std::unique_ptr<const aiScene, decltype(&aiReleaseImport)> scene(
      import(bytes.data(), static_cast<unsigned>(bytes.size()),
             aiProcess_ValidateDataStructure | aiProcess_Triangulate, format.c_str()),
      assimp.function<decltype(aiReleaseImport)>("aiReleaseImport"));
  if (!scene) {
    const std::string cause = assimp.function<decltype(aiGetErrorString)>("aiGetErrorString")();
    throw BadMesh("Assimp cannot read it as ." + format + ": " +
                  cause.substr(0, cause.find_last_not_of(". \n") + 1));
  }
  Surface surface;
  for (const aiMesh* mesh : std::span(scene->mMeshes, scene->mNumMeshes)) {
    for (const aiFace& face : std::span(mesh->mFaces, mesh->mNumFaces)) {
      if (face.mNumIndices != 3) continue;  // a point or a line
      Triangle& triangle = surface.emplace_back();
      for (int n = 0; n < 3; ++n) {
        const aiVector3D& corner = mesh->mVertices[face.mIndices[n]];
        triangle.corners[n] = {corner.x, corner.y, corner.z};
      }
    }
  }
  return surface;
}

#else

Surface read_with_assimp(std::string_view /*bytes*/, const std::string& format) {
  throw BadMesh("this Selvage was built without Assimp, which reads ." + format,
                "Install it (Debian: libassimp-dev), and configure and build again");
}

#endif

}  // namespace selvage::components::bem
