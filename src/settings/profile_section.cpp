#include "settings/profile_section.h"

#include <unistd.h>

#include "settings/yaml_file.h"

namespace gauger::settings {

profile::Settings read_profile_settings(const Flags& flags, const Environment& environment) {
  const Places places(environment, ::geteuid() == 0);
  Settings settings{.file = file_to_read(flags, environment, places)};
  return profile::read_settings(settings.file.empty() ? profile::Node{} : read_yaml_file(settings, places),
                                settings.file);
}

}  // namespace gauger::settings
