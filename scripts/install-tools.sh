#!/usr/bin/env bash
# Installs the named tools, or all of them, into .tools/. Those already there are left alone.
set -euo pipefail
cd "$(dirname "$0")/.."
. scripts/system.sh
tools=$PWD/.tools
mkdir -p "$tools/bin"

# conda NAME PACKAGE=VERSION [PROGRAM] links .tools/bin/NAME to a program from conda-forge.
conda() {
  local prefix=conda/${2/=/-} program=${3:-$1}
  if [ ! -x "$tools/$prefix/bin/$program" ]; then
    if ! have micromamba; then
      echo "$1 comes from conda-forge, by micromamba, which is not on PATH. Install micromamba, then try again." >&2
      return 1
    fi
    echo "Installing $2 into .tools/" >&2
    rm -rf "${tools:?}/$prefix"
    micromamba create --yes --quiet --prefix "$tools/$prefix" --override-channels --channel conda-forge "$2"
  fi
  ln -sf "../$prefix/bin/$program" "$tools/bin/$1"
}

# node_module NAME VERSION
node_module() {
  [ -f "$tools/node_modules/$1/package.json" ] && return
  have npm || system_install npm npm npm node
  echo "Installing $1 into .tools/" >&2
  npm install --prefix "$tools" --ignore-scripts --no-audit --no-fund --loglevel=error "$1@$2"
}

# go_program NAME PACKAGE@VERSION
go_program() {
  [ -x "$tools/bin/$1" ] && return
  echo "Installing $1 into .tools/" >&2
  GOBIN=$tools/bin CGO_ENABLED=0 go install "$2"
}

[ $# -gt 0 ] || set -- helm helm4 kubectl kube-apiserver etcd docker-compose golangci-lint chromium axe-core \
  postgres18 prometheus cosign skopeo kubeconform renovate feedparser yaml-language-server
for tool; do
  case $tool in
    helm) conda helm kubernetes-helm=3.19 ;;
    helm4) conda helm4 kubernetes-helm=4.2 helm ;;
    kubectl) conda kubectl kubernetes-client=1.34 ;;
    kube-apiserver) conda kube-apiserver kubernetes-server=1.34 ;;
    etcd) conda etcd etcd=3 ;;
    docker-compose) conda docker-compose docker-compose=5 ;;
    golangci-lint) go_program golangci-lint github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.16.0 ;;
    chromium) have chromium || system_install Chromium chromium chromium chromium ;;
    axe-core) node_module axe-core 4 ;;
    postgres18) conda postgres18 postgresql=18 postgres ;;
    prometheus) conda prometheus prometheus=2 ;;
    cosign) conda cosign cosign=3.0.4 ;;
    skopeo) conda skopeo skopeo=1.22 ;;
    kubeconform) go_program kubeconform github.com/yannh/kubeconform/cmd/kubeconform@v0.8.0 ;;
    renovate)
      conda node24 nodejs=24 node # Renovate refuses any other
      node_module renovate 44
      ;;
    feedparser) node_module feedparser 2 ;;
    yaml-language-server) node_module yaml-language-server 2 ;;
    *) echo "There is no tool named $tool." >&2; exit 2 ;;
  esac
done
