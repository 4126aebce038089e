# shellcheck shell=bash
# What every package starts from.

# lay_out BUILD_FOLDER PREFIX: `cmake --install`, by component. A whole one would replace install_manifest.txt, which
# may be root's, and the only list of what is installed on this machine.
lay_out() {
  local component
  for component in programs library services manual; do
    env -u DESTDIR cmake --install "$1" --component "$component" --prefix "$2" --strip >/dev/null
  done
}
