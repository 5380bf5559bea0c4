# shellcheck shell=bash disable=SC2154  # cache comes from common.sh

# python_environment FOLDER REQUIREMENTS: installs them into the cache, unless that is done.
python_environment() {
  local folder=$cache/$1
  ! cmp -s "$2" "$folder/requirements.txt" || return 0
  python3 -m venv "$folder" || fail "Python 3 is missing, or its venv module is. Install python3-venv."
  "$folder/bin/pip" install --quiet --disable-pip-version-check --requirement "$2"
  cp "$2" "$folder/requirements.txt"
}
