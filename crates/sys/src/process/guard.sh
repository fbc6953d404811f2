#!/bin/sh
# Ends a supervised program and all that it started, even after Gatewalk has been killed.
# It reads the program's id from stdin, and then waits for the end of stdin, which Gatewalk's death brings about too.
# $1 names a variable that only the program's descendants have in their environment.

read -r leader || exit
read -r _

# Prints a process and its descendants.
family() {
  echo "$1"
  # shellcheck disable=SC2013 # The file holds ids between blanks.
  for child in $(cat /proc/"$1"/task/*/children || pgrep -P "$1"); do family "$child"; done
}

# Agents give each command a group, so the group of every descendant is a target.
targets=-$leader
if kill -s 0 "$leader"; then
  for id in $(family "$leader"); do targets="$targets -$id"; done
fi
# On Linux, the variable finds the children that have left both their group and their parent.
# shellcheck disable=SC2013 # These paths hold no blanks.
for file in $(grep -lF "$1=" /proc/[0-9]*/environ); do
  file=${file#/proc/}
  targets="$targets ${file%/*} -${file%/*}"
done

# Fails if no target is left.
signal() {
  reached=false
  for target in $targets; do kill -s "$1" -- "$target" && reached=true; done
  $reached
}

signal TERM || exit
tenths=0
while [ $((tenths += 1)) -le 30 ] && signal 0; do sleep 0.1; done
signal KILL
