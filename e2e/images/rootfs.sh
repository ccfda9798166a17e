#!/usr/bin/env bash
# Writes the file system of the image $1, gitea or mailman, to the tar file $2: Debian 13 with the unmodified application.
set -euo pipefail

options=(--quiet --variant=essential --format=tar)
for directory in man locale info doc; do
  options+=("--dpkgopt=path-exclude=/usr/share/$directory/*")
done

case $1 in
gitea)
  prefix=$(mktemp -d)
  trap 'rm -rf "$prefix"' EXIT
  micromamba create --yes --quiet --prefix "$prefix/env" --override-channels --channel conda-forge --always-copy --no-deps gitea=1.25.5 >&2
  chmod a+rx "$prefix/env/bin/gitea"
  options+=(--include=git "--customize-hook=copy-in $prefix/env/bin/gitea /usr/local/bin")
  ;;
mailman)
  options+=('--include=python3-psycopg2 python3-django-postorius mailman3 dbconfig-no-thanks cron')
  ;;
esac
mmdebstrap "${options[@]}" trixie "$2"
