#!/usr/bin/env bash
# Runs a real Spark job of uneven shape three times on local workers: on two fixed clusters, and steered.
set -euo pipefail
cd "$(dirname "$0")/.."

export SPARK_HOME=$PWD/build/tools/spark
PACER_HOME=$(mktemp -d)
export PACER_HOME
trap 'rm -rf "$PACER_HOME"' EXIT
# A trapped signal waits for pacer, which needs that folder to release its machines.
trap 'exit 1' TERM HUP

# Six workers must fit on two cores, so each gets a quarter of one, and the JVMs their quickest start.
export JDK_JAVA_OPTIONS="-XX:+UseSerialGC -XX:TieredStopAtLevel=1"
run=(build/pacer run --node-cpu 0.25 --max-nodes 6)
job=(spark-submit --executor-memory 512m examples/hash_words.py 120 35)

echo "== 1. On the largest cluster, six workers. pacer knows nothing of the job yet."
"${run[@]}" --deadline 20m --policy fixed --nodes 6 -- "${job[@]}"

# The deadline follows this machine's speed: what the job took, and half as much again.
deadline=$(build/pacer runs --json | python3 -c 'import json, sys; print(round(1.5 * json.load(sys.stdin)["runs"][0]["elapsed_s"]))')

echo
echo "== 2. With a deadline of $deadline s, on the cheapest fixed cluster that is safe for it."
"${run[@]}" --deadline "$deadline" --best-effort --policy fixed -- "${job[@]}"

echo
echo "== 3. With the same deadline, steered."
"${run[@]}" --deadline "$deadline" --best-effort --fail-if-late -- "${job[@]}"

echo
build/pacer runs
build/pacer runs --json | python3 -c '
import json, sys
steered, safe, largest = (run["cost"] for run in json.load(sys.stdin)["runs"])
print(f"\nSteering cost {steered / largest:.0%} of the largest fixed cluster, and {steered / safe:.0%} of the safe one.")'
