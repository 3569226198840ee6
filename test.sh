#!/usr/bin/env bash
# Runs the tests of the Rust crates and of the Python package, or with arguments only the Rust tests that they choose.
# Those that need real data or the Hugging Face hub are skipped unless ANLAM_TEST_DATA names its folder.
set -euo pipefail
rust=() python=()
if [[ -n "${ANLAM_TEST_DATA:-}" ]]; then
    ANLAM_TEST_DATA=$(cd "$ANLAM_TEST_DATA" && pwd)
    rust=(--include-ignored) python=(--no-skips)
fi
cd "$(dirname "$0")"
cargo test --locked --no-fail-fast -- "${rust[@]}" "$@"
if [[ $# -eq 0 ]]; then
    python/test.sh "${python[@]}"
fi
