# shellcheck shell=bash
# Shared by the install scripts.

have() { command -v "$1" >/dev/null; }

as_root() {
  if [ "$(id -u)" -ne 0 ]; then set -- sudo "$@"; fi
  echo "+ $*" >&2
  "$@"
}

# system_install WHAT APT_PACKAGES DNF_PACKAGES BREW_PACKAGES
# shellcheck disable=SC2086 # each argument is a list
system_install() {
  echo "$1 is missing; installing it." >&2
  if have apt-get; then
    as_root apt-get update -qq
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $2
  elif have dnf; then
    as_root dnf install -y $3
  elif have brew; then
    echo "+ brew install $4" >&2
    brew install $4
  else
    echo "Found none of apt-get, dnf and brew. Install $1, then try again." >&2
    return 1
  fi
}
