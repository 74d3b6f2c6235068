#include "base/platform.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <random>
#include <string_view>
#include <system_error>
#include <tuple>

namespace downshift::base {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void fail(std::string_view action, const std::string& subject, int error = errno) {
  throw std::system_error(error, std::generic_category(),
                          "cannot " + std::string(action) + " '" + subject + "'");
}

class Descriptor {
 public:
  explicit Descriptor(int descriptor) : descriptor_(descriptor) {}
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() {
    if (is_open()) {
      close(descriptor_);
    }
  }

  bool is_open() const { return descriptor_ >= 0; }
  int get() const { return descriptor_; }

 private:
  int descriptor_;
};

// Leaves the cause of a failure in errno.
bool write_all(const Descriptor& file, std::span<const std::byte> contents) {
  while (!contents.empty()) {
    const ssize_t written = write(file.get(), contents.data(), contents.size());
    if (written >= 0) {
      contents = contents.subspan(static_cast<size_t>(written));
    } else if (errno != EINTR) {
      return false;
    }
  }
  return true;
}

bool write_all(const std::string& path, int open_flags, std::span<const std::byte> contents) {
  const Descriptor file(open(path.c_str(), O_WRONLY | O_CLOEXEC | open_flags, 0666));
  return file.is_open() && write_all(file, contents);
}

// Unlocks explicitly, because a process forked meanwhile would keep the lock through a close.
class FileLock {
 public:
  explicit FileLock(const Descriptor& file) : file_(file) {
    while (flock(file_.get(), LOCK_EX) != 0 && errno == EINTR) {
    }
  }
  FileLock(const FileLock&) = delete;
  FileLock& operator=(const FileLock&) = delete;
  ~FileLock() { flock(file_.get(), LOCK_UN); }

 private:
  const Descriptor& file_;
};

}  // namespace

Environment read_environment() {
  Environment environment;
  for (char** entry = environ; entry && *entry; ++entry) {
    const std::string_view text = *entry;
    const size_t equals = text.find('=');
    if (equals != std::string_view::npos && equals + 1 < text.size()) {
      environment.emplace(text.substr(0, equals), text.substr(equals + 1));
    }
  }
  return environment;
}

void set_environment_variable(const std::string& name, const std::string& value) {
  if ((value.empty() ? unsetenv(name.c_str()) : setenv(name.c_str(), value.c_str(), 1)) != 0) {
    fail("set", name);
  }
}

bool path_exists(const std::string& path) {
  std::error_code inaccessible;
  return fs::exists(path, inaccessible);
}

bool is_folder(const std::string& path) {
  std::error_code inaccessible;
  return fs::is_directory(path, inaccessible);
}

std::string absolute_path(const std::string& path) {
  return fs::weakly_canonical(fs::absolute(path));
}

std::string anchored_path(const std::string& path) {
  std::error_code no_working_folder;
  const fs::path anchored = fs::absolute(path, no_working_folder);
  return no_working_folder ? path : anchored.string();
}

void create_folders(const std::string& path) {
  std::error_code error;
  fs::create_directories(path, error);
  if (error) {
    fail("create", path, error.value());
  }
}

std::vector<std::string> names_in_folder(const std::string& path) {
  std::error_code error;
  std::vector<std::string> names;
  for (const fs::directory_entry& entry : fs::directory_iterator(path, error)) {
    names.push_back(entry.path().filename());
  }
  if (error) {
    fail("read", path, error.value());
  }
  return names;
}

std::vector<std::string> files_beside(const std::string& path) {
  const fs::path folder = fs::path(path).parent_path();
  std::vector<std::string> files;
  std::error_code inaccessible;
  for (const auto& entry : fs::directory_iterator(folder / ".", inaccessible)) {
    if (entry.is_regular_file(inaccessible)) {
      files.push_back(folder / entry.path().filename());
    }
  }
  std::ranges::sort(files);
  return files;
}

std::string read_file(const std::string& path, size_t enough) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file.is_open()) {
    fail("read", path);
  }
  std::string contents;
  std::array<char, 16384> block{};
  while (const ssize_t count = read(file.get(), block.data(), block.size())) {
    if (count > 0) {
      contents.append(block.data(), static_cast<size_t>(count));
    } else if (errno != EINTR) {
      fail("read", path);
    }
    if (contents.size() >= enough) {
      break;
    }
  }
  return contents;
}

void write_file_atomically(const std::string& path, std::span<const std::byte> contents) {
  // Renaming over a device or a pipe, such as /dev/null, would replace it.
  std::error_code absent;
  if (fs::is_other(path, absent)) {
    if (!write_all(path, 0, contents)) {
      fail("write", path);
    }
    return;
  }
  const std::string destination = absolute_path(path);  // A symbolic link stays one.
  const std::string temporary = destination + "." + std::to_string(std::random_device()()) + ".tmp";
  if (!write_all(temporary, O_CREAT | O_EXCL, contents) ||
      std::rename(temporary.c_str(), destination.c_str()) != 0) {
    const int error = errno;
    unlink(temporary.c_str());
    fail("write", path, error);
  }
}

void append_line(const std::string& path, std::string_view line) {
  const Descriptor file(open(path.c_str(), O_RDWR | O_APPEND | O_CREAT | O_CLOEXEC, 0666));
  if (!file.is_open()) {
    fail("write", path);
  }
  const FileLock lock(file);
  // A writer that was killed may have left half a line, which must not swallow this one.
  const off_t size = lseek(file.get(), 0, SEEK_END);
  char last = '\n';
  const bool is_torn = size > 0 && pread(file.get(), &last, 1, size - 1) == 1 && last != '\n';
  const std::string text = (is_torn ? "\n" : "") + std::string(line) + "\n";
  if (!write_all(file, std::as_bytes(std::span(text)))) {
    const int error = errno;
    std::ignore = ftruncate(file.get(), size);
    fail("write", path, error);
  }
}

int process_id() {
  return getpid();
}

std::string name_of_program() {
  return program_invocation_name;
}

std::string folder_of_executable() {
  return fs::read_symlink("/proc/self/exe").parent_path();
}

void replace_process(std::vector<std::string> arguments) {
  std::vector<char*> pointers(arguments.size() + 1);
  std::ranges::transform(arguments, pointers.begin(),
                         [](std::string& argument) { return argument.data(); });
  execvp(pointers.front(), pointers.data());
  fail("run", arguments.front());
}

void copy_readable_memory(const void* from, std::span<std::byte> to) {
  // Through a pipe, because the kernel answers EFAULT where a plain copy would crash.
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC | O_NONBLOCK) != 0) {
    fail("open", "a pipe");
  }
  const Descriptor outlet(ends[0]);
  const Descriptor inlet(ends[1]);
  const auto page_size = static_cast<size_t>(sysconf(_SC_PAGESIZE));
  const auto* source = static_cast<const std::byte*>(from);
  while (!to.empty()) {
    const size_t rest_of_page = page_size - reinterpret_cast<uintptr_t>(source) % page_size;
    const size_t size = std::min(to.size(), rest_of_page);
    if (write(inlet.get(), source, size) < 0 || read(outlet.get(), to.data(), size) < 0) {
      return;
    }
    source += size;
    to = to.subspan(size);
  }
}

}  // namespace downshift::base
