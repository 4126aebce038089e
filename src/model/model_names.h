#pragma once

#include <string_view>

namespace gauger {

// Whether `alias` is a way to write the device model `name`. Case and punctuation never matter. If `name` is a
// driver's, with its maker's word in it, some of its words will do: `a100` and `a100_80` are `NVIDIA A100-SXM4-80GB`,
// and `a10` is not. A site's own names stay apart: `a100` is not `a100_80`.
bool is_alias_of(std::string_view alias, std::string_view name);

// How much a name says of a model: the same for `a100_80` and `NVIDIA A100 80GB`, and less for `a100`.
std::size_t detail_of(std::string_view model);

}  // namespace gauger
