# shellcheck shell=bash
# The virtual environment in which the Python package is tested and all Python is checked.

VENV=$BUILD/venv
REQUIREMENTS=$ROOT/tests/python/requirements.txt
# Python would otherwise set LC_CTYPE for the compiler, and ccache keeps objects by locale.
export PYTHONCOERCECLOCALE=0

make_venv() {
  ! cmp -s "$REQUIREMENTS" "$VENV/requirements.txt" || return 0
  say "installing tests/python/requirements.txt into $VENV"
  "$PYTHON" -m venv --clear "$VENV"
  "$VENV/bin/pip" install --quiet --no-input --requirement "$REQUIREMENTS" >&2
  cp "$REQUIREMENTS" "$VENV/requirements.txt"
}

# Packaging needs only two of the requirements. make_venv replaces an environment that has just these.
install_wheel_builders() {
  [[ ! -x $VENV/bin/pyproject-build ]] || return 0
  say "installing build and scikit-build-core into $VENV"
  "$PYTHON" -m venv --clear "$VENV"
  "$VENV/bin/pip" install --quiet --no-input --constraint "$REQUIREMENTS" build scikit_build_core >&2
}

# make_wheel BUILD_FOLDER FOLDER: makes the sdist, and from that the wheel. With the compiler, the flags and the relative
# paths of that build, ccache has every object already.
make_wheel() {
  local cache=$1/CMakeCache.txt log=$BUILD/wheel.log
  install_wheel_builders
  say "building the wheel"
  CXX=$(sed -n 's/^CMAKE_CXX_COMPILER:[A-Z]*=//p' "$cache") CMAKE_ARGS=-D$(grep '^GAUGER_WERROR:' "$cache") \
  CMAKE_BUILD_PARALLEL_LEVEL=$JOBS SKBUILD_BUILD_DIR=build \
    "$VENV/bin/pyproject-build" --no-isolation --outdir "$2" "$ROOT" &>"$log" ||
    die "the wheel does not build: $(tail -n 30 "$log")"
}

install_wheel() {
  rm -rf "$BUILD/dist"
  make_wheel "$BUILD" "$BUILD/dist"
  "$VENV/bin/pip" install --quiet --no-input --no-deps --force-reinstall "$BUILD"/dist/*.whl >&2
}
