#!/usr/bin/env bash
# Installs Postgres unless it is in one of the places where hubd looks.
set -euo pipefail
. "$(dirname "$0")/system.sh"

have initdb && have postgres && exit
for dir in /usr/lib/postgresql/*/bin /usr/pgsql-*/bin /usr/libexec/postgresql* \
  {/opt/homebrew,/usr/local,/home/linuxbrew/.linuxbrew}/opt/postgresql*/bin \
  /Applications/Postgres.app/Contents/Versions/*/bin; do
  [ -x "$dir/initdb" ] && exit
done
system_install Postgres postgresql "postgresql-server postgresql-contrib" postgresql@17
