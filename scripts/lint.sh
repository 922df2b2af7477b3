#!/usr/bin/env bash
# Runs every linter. The compiler, with warnings as errors, is the type check of the C++.
set -euo pipefail
cd "$(dirname "$0")/.."

scripts/packages.sh lint
tools=$(scripts/venv.sh lint ruff==0.14.0 mypy==1.18.2)/bin

git ls-files -z '*.cpp' '*.h' | xargs -0 clang-format-16 --dry-run --Werror
git ls-files -z '*.sh' .ci/run | xargs -0 shellcheck
"$tools/ruff" check --quiet
"$tools/ruff" format --check --quiet
"$tools/mypy"

(cd web && npm run --silent types >/dev/null &&  node_modules/.bin/tsc && node_modules/.bin/eslint .)

# Most of clang-tidy's time goes into the standard headers, so it takes each library as one file.
cmake --preset lint >/dev/null
python3 -c 'import json, sys; print(*(unit["file"] for unit in json.load(sys.stdin)), sep="\n")' <build/lint/compile_commands.json |
  xargs -d '\n' -n 1 -P "$(nproc)" clang-tidy-16 -p build/lint --config-file .clang-tidy --quiet 2> >(grep -v 'warnings\? generated' >&2)
echo "lint: clean"
