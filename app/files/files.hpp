// Reading and writing files. Every failure is a FileError.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "files/new_file.hpp"

namespace orrery::app {

/// Throws unless `path` can be opened, is no folder, and is not an empty file.
void require_readable(const std::filesystem::path& path);

std::string read_file(const std::filesystem::path& path, std::size_t max_bytes);

/// Its first 64 KiB, or as much of that as can be read.
std::string read_start(const std::filesystem::path& path);
/// The same from that byte on.
std::string read_block(const std::filesystem::path& path, std::uintmax_t offset);

/// All but its folders, sorted. None if there is no such folder.
std::vector<std::filesystem::path> files_in(const std::filesystem::path& folder);

/// Those named by the number of a frame, as 000123.png is.
std::vector<std::filesystem::path> numbered_files_in(const std::filesystem::path& folder, const std::string& extension);

/// Absolute, and through the links of as much of it as exists.
std::filesystem::path resolved(const std::filesystem::path& path);

/// With its parents, unless it is there.
void make_folder(const std::filesystem::path& path);

/// name-1.ext, name-2.ext, ...: the first that does not exist, and is not among those `taken`.
std::filesystem::path unused_name_like(const std::filesystem::path& model,
                                       const std::vector<std::filesystem::path>& taken = {});

/// In lower case, and with every number padded to one width, so that img2 sorts before img10.
std::string natural_key(const std::string& name);

/// Of its ASCII letters.
std::string lower_case(std::string_view text);

/// With its dot.
std::string lower_case_extension(const std::filesystem::path& path);

}  // namespace orrery::app
