# shellcheck shell=bash disable=SC2154  # root and cache come from common.sh
# Builds the local model's engine, which compiles llama.cpp.

# Fetches CMake, make and libclang into the cache. A Mac has libclang with its command line tools.
need_engine_tools() {
  local tools=$cache/engine-tools
  has c++ || fail "A C++ compiler is missing. Install build-essential (Debian, Ubuntu) or run xcode-select --install (macOS)."
  if [[ ! -e $tools/complete ]]; then
    conda_install engine-tools cmake make libclang || fail "CMake and libclang could not be fetched. Check the network."
    touch "$tools/complete"
  fi
  export PATH=$PATH:$tools/bin
  if [[ $(platform) == linux-* ]]; then
    export LIBCLANG_PATH=$tools/lib
    # This libclang comes without the headers that belong to a compiler, such as stdbool.h.
    BINDGEN_EXTRA_CLANG_ARGS="-I$(cc -print-file-name=include)"
    export BINDGEN_EXTRA_CLANG_ARGS
  fi
}

# engine_cargo COMMAND ARGUMENT...: runs cargo on the engine, for the processor that CAUSETTE_ENGINE_CPU names.
engine_cargo() (
  local command=$1 processor=${CAUSETTE_ENGINE_CPU:-native}
  shift
  [[ $processor != portable ]] || processor=$(portable_processor)
  need_rust
  need_engine_tools
  cd "$root" || exit
  # Unless it is given a processor, llama.cpp is built with no vector instructions.
  RUSTFLAGS="-C target-cpu=$processor" \
    cargo "$command" --locked --profile engine --package causette-inference "$@"
)

# Prints the oldest processor of this machine's family that runs a model at a useful speed.
portable_processor() {
  case $(platform) in
    *-x64) echo x86-64-v3 ;;
    darwin-arm64) echo apple-m1 ;;
    *) echo generic ;;
  esac
}

engine_path() { echo "$(target_folder)/engine/causette-inference"; }

llama_cpp_licence() {
  local manifest
  manifest=$(cd "$root" && cargo metadata --locked --format-version 1 | grep -o '/[^"]*llama-cpp-sys-2-[^"]*/Cargo.toml' | head -1)
  echo "$(dirname "$manifest")/llama.cpp/LICENSE"
}
