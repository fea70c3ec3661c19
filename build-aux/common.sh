# shellcheck shell=bash
# What run, test, deb and .ci/run share: the Debian packages, and building. All of it prints to stderr.
# ESPALIER_BUILD_DIR names another build folder than _build.

root=$(dirname "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")")
build=${ESPALIER_BUILD_DIR:-$root/_build}

# PoCL is the OpenCL CPU device, for machines without a GPU.
engine_packages=(gcc libc6-dev meson ninja-build pkgconf gettext libglib2.0-dev libjson-glib-dev
  libgdk-pixbuf-2.0-dev libpng-dev libtiff-dev libopenjp2-7-dev liblapacke-dev ocl-icd-opencl-dev
  pocl-opencl-icd)
window_packages=(libgtk-4-dev libadwaita-1-dev libxml2-utils adwaita-icon-theme librsvg2-common
  shared-mime-info)
test_packages=(xvfb xauth xdotool dbus at-spi2-core locales grokj2k-tools
  appstream desktop-file-utils man-db shellcheck)

say() {
  printf '%s\n' "$*" >&2
}

is_installed() {
  [[ $(dpkg-query --show --showformat='${db:Status-Status}' "$1" 2>/dev/null) == installed* ]]
}

# Installs those of the given packages that are missing.
install_packages() {
  if ! command -v apt-get >/dev/null; then
    [[ -f $build/build.ninja ]] || say "There is no apt-get here. Install the equivalents of: $*"
    return
  fi
  local package missing=() apt=(env DEBIAN_FRONTEND=noninteractive apt-get -o DPkg::Lock::Timeout=300)
  for package in "$@"; do
    is_installed "$package" || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0

  if ((EUID == 0)); then
    say "Installing: ${missing[*]}"
  elif command -v sudo >/dev/null; then
    say "Installing, with sudo: ${missing[*]}"
    apt=(sudo "${apt[@]}")
  else
    say "Packages are missing, and there is no sudo. As root, run:"
    say "  apt-get update && apt-get install --no-install-recommends ${missing[*]}"
    return 1
  fi
  # The lists may be absent or stale. One broken repository need not stop the installation.
  "${apt[@]}" update -qq </dev/null >&2 || say "Some package lists could not be updated."
  "${apt[@]}" install -y -q --no-install-recommends "${missing[@]}" </dev/null >&2
}

install_for_cli() {
  install_packages "${engine_packages[@]}"
}

install_for_window() {
  install_packages "${engine_packages[@]}" "${window_packages[@]}"
}

install_for_tests() {
  install_packages "${engine_packages[@]}" "${window_packages[@]}" "${test_packages[@]}"
}

install_for_deb() {
  install_packages "${engine_packages[@]}" "${window_packages[@]}" dpkg-dev
}

# Sets up the build folder with the given -D options, or changes them if they are new to it.
configure() {
  local record=$build/espalier-options
  if [[ ! -f $build/build.ninja ]]; then
    meson setup "$@" "$build" "$root" >&2 || return
  elif [[ ! -f $record || $(<"$record") != "$*" ]]; then
    meson configure "$@" "$build" >&2 || return
  fi
  printf '%s\n' "$*" >"$record"
}

# Builds the given targets, and is silent if they are up to date. Scripts that start
# together take turns.
compile() {
  flock "$build" ninja -C "$build" -n "$@" </dev/null | grep -q 'no work to do' ||
    flock "$build" ninja -C "$build" "$@" </dev/null >&2
}
