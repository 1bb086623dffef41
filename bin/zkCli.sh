#!/bin/sh
# Stands in for ZooKeeper's zkCli.sh and Kafka's zookeeper-shell.sh.
exec node "$(dirname "$(readlink -f "$0")")/zksh.js" --zkcli "$@"
