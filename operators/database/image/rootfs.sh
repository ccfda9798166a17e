#!/usr/bin/env bash
# Writes the file system of the PostgreSQL image to the tar file $1: Debian 13 with PostgreSQL,
# Patroni and pgBackRest. The same packages always give the same bytes.
set -euo pipefail
command -v mmdebstrap >/dev/null || { echo "mmdebstrap is missing: install Debian's package of that name" >&2; exit 1; }
command -v micromamba >/dev/null || { echo "micromamba is missing: see https://mamba.readthedocs.io" >&2; exit 1; }

packages=(postgresql-17 postgresql-17-pgvector patroni python3-psycopg2 pgbackrest prometheus-postgres-exporter libnss-wrapper ca-certificates tini tzdata-legacy)

# Debian 13 has no PostgreSQL 16. conda-forge's runs on Debian's libraries, but for libxml2.
older=$(mktemp -d)
trap 'rm -rf "$older"' EXIT
micromamba create --yes --quiet --prefix "$older/16" --relocate-prefix /usr/lib/postgresql/16 --override-channels --channel conda-forge \
  --always-copy --no-deps postgresql=16.14 libpq=16.14 pgvector=0.7.4=h2f8f9d6_0 libxml2-16=2.15.4=hbdfff7e_1 libiconv=1.18 >&2
rm -rf "$older"/16/{conda-meta,include,lib/*.a,lib/pgxs,lib/pkgconfig,share/{doc,man,locale}}
ln -s /usr/share/zoneinfo "$older/16/share/zoneinfo"
chmod -R a+rX "$older"

# What no server needs. Just-in-time compilation alone would double the image.
unused=(
  'usr/lib/*/libLLVM*' 'usr/lib/*/libz3*' 'usr/lib/llvm-*' 'usr/lib/postgresql/*/lib/bitcode' 'usr/lib/postgresql/*/lib/llvmjit*'
  'usr/share/perl' 'usr/lib/*/perl' 'usr/lib/*/libperl*' 'usr/share/i18n' 'usr/lib/python3*/test'
  'var/cache/*' 'var/log/*'
  # Differ from build to build, and a key must never be shared between users.
  'etc/ssl/private/*' 'etc/ssl/certs/ssl-cert-snakeoil.pem' 'etc/hostname' 'etc/resolv.conf'
)

# shellcheck disable=SC2016 # mmdebstrap gives each hook the root as $1
SOURCE_DATE_EPOCH=1767225600 mmdebstrap --quiet --variant=essential --format=tar --include="${packages[*]}" \
  --dpkgopt='path-exclude=/usr/share/man/*' --dpkgopt='path-exclude=/usr/share/locale/*' \
  --dpkgopt='path-exclude=/usr/share/info/*' --dpkgopt='path-exclude=/usr/share/doc/*' \
  --dpkgopt='path-include=/usr/share/doc/*/copyright' \
  --essential-hook='mkdir -p "$1/etc/postgresql-common"; echo "create_main_cluster = false" >"$1/etc/postgresql-common/createcluster.conf"' \
  --customize-hook="cd \"\$1\" && rm -rf ${unused[*]}" \
  --customize-hook="copy-in $older/16 /usr/lib/postgresql" \
  --customize-hook='chown -hR 0:0 "$1/usr/lib/postgresql/16"' \
  --customize-hook='find "$1/etc/ssl/certs" -lname ssl-cert-snakeoil.pem -delete' \
  --customize-hook='find "$1" -xdev -type f -perm /6000 -exec chmod ug-s {} +' \
  trixie "$1"
