# shellcheck shell=bash disable=SC2154  # root comes from common.sh
# Builds Causette, and copies it with all that it needs.

# lay_out FOLDER
lay_out() {
  local built
  need_rust
  need_duckdb
  (cd "$root" && cargo build --release --locked)
  engine_cargo build
  built=$(target_folder)/release
  mkdir -p "$1/licenses"
  # A new file each time, since writing over the old one would crash a server that is running.
  install -m 755 "$built/causette" "$(engine_path)" "$built"/libduckdb.* "$1/"
  cp -R "$root/README.md" "$root/LICENSE" "$root/docs" "$1/"
  cp "$root"/public/vendor/*.LICENSE "$1/licenses/"
  cp "$(llama_cpp_licence)" "$1/licenses/llama.cpp.LICENSE"
  [[ ! -f ${DUCKDB_LIB_DIR:-}/LICENSE ]] || cp "$DUCKDB_LIB_DIR/LICENSE" "$1/licenses/duckdb.LICENSE"
}
