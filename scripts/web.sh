#!/usr/bin/env bash
# Bundles the dashboard's TypeScript and styles into the given folder. CMake calls it.
set -euo pipefail
cd "$(dirname "$0")/../web"

command -v npm >/dev/null || ../scripts/packages.sh node
[[ node_modules/.package-lock.json -nt package-lock.json ]] || npm ci --ignore-scripts --loglevel=error >&2
node_modules/.bin/esbuild src/main.tsx  --bundle --minify --target=es2020 --log-level=warning --outdir="$1"
