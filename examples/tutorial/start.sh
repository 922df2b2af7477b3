#!/usr/bin/env bash
# Opens a shell in a scratch folder, with a small Spark cluster on loopback and an empty store of pacer's.
# All of that goes when the shell is left.
set -euo pipefail
here=$(dirname "$(readlink -f "$0")")
build=$(readlink -f "$here/../../build")
folder=$(mktemp -d)
daemons=()
trap 'kill "${daemons[@]}" 2>/dev/null; wait; rm -rf "$folder"' EXIT

export SPARK_HOME=$build/tools/spark SPARK_CONF_DIR=$folder/conf SPARK_LOCAL_IP=127.0.0.1 SPARK_LOCAL_DIRS=$folder
export PACER_HOME=$folder/store PACER_STORE=sqlite PATH=$build:$SPARK_HOME/bin:$PATH
cd "$folder"
mkdir conf logs
cp "$here"/orders.py .
cp "$here"/{spark-defaults.conf,log4j2.properties} conf

start() {
  local name=$1 sign_of_life=$2
  SPARK_DAEMON_JAVA_OPTS=-Dspark.master.rest.enabled=false \
    spark-class "org.apache.spark.deploy.$name" --host 127.0.0.1 --webui-port 0 "${@:3}" >"$name.log" 2>&1 </dev/null &
  daemons+=($!)
  until grep -qs "$sign_of_life" "$name.log"; do
    kill -0 $! 2>/dev/null || { cat "$name.log" >&2 && exit 1; }
    sleep 0.2
  done
}

start master.Master "elected leader" --port 0
master=$(grep -om1 'spark://127.0.0.1:[0-9]*' master.Master.log)
start worker.Worker "Successfully registered" --cores 6 --memory 16g --work-dir work "$master"
echo "spark.master $master" >>conf/spark-defaults.conf
echo "Spark is up. Type 'exit' when you are done."
PS1='$ ' bash --norc
