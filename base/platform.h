#pragma once

#include <cstddef>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// Everything that depends on the operating system. Failures throw std::system_error with a message
// that names the path.
namespace downshift::base {

using Environment = std::map<std::string, std::string>;

// Leaves out the variables that are empty.
Environment read_environment();
// An empty value removes the variable.
void set_environment_variable(const std::string& name, const std::string& value);
// What separates the entries of variables such as VK_LAYER_PATH.
inline constexpr std::string_view path_list_separator = ":";

bool path_exists(const std::string& path);
bool is_folder(const std::string& path);
std::string absolute_path(const std::string& path);
// The path from the root, whether or not anything is there. Empty stays empty. Never fails.
std::string anchored_path(const std::string& path);
void create_folders(const std::string& path);
std::vector<std::string> names_in_folder(const std::string& path);

// The regular files in the same folder, in the order of their names. None if it cannot be listed.
std::vector<std::string> files_beside(const std::string& path);

// Stops once it has `enough` bytes.
std::string read_file(const std::string& path, size_t enough = std::string::npos);
// Readers see the old file or the whole new one, even if several processes write at once.
void write_file_atomically(const std::string& path, std::span<const std::byte> contents);
// Adds the whole line or none of it, even if several processes append at once or the disk fills.
void append_line(const std::string& path, std::string_view line);

int process_id();
std::string name_of_program();
std::string folder_of_executable();
// Searches PATH as a shell would, and passes the arguments on as they are.
[[noreturn]] void replace_process(std::vector<std::string> arguments);

// Fills `to` from `from`, stopping early at memory that cannot be read. `to` is at most 4 KiB.
void copy_readable_memory(const void* from, std::span<std::byte> to);

}  // namespace downshift::base
