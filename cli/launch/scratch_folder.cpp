#include "cli/launch/scratch_folder.h"

#include <cstdlib>
#include <system_error>

#include "base/platform.h"

namespace downshift::cli {

ScratchFolder::ScratchFolder() {
  std::string name = std::filesystem::temp_directory_path() / "downshift-runs-XXXXXX";
  if (!mkdtemp(name.data())) {
    throw std::system_error(errno, std::generic_category(),
                            "cannot create '" + name + "' (TMPDIR chooses the place)");
  }
  path_ = base::absolute_path(name);
}

ScratchFolder::~ScratchFolder() {
  if (!is_kept_) {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }
}

}  // namespace downshift::cli
