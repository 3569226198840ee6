#!/usr/bin/env bash
# Runs every test. Those that need real data or the Hugging Face hub are skipped unless ANLAM_TEST_DATA names its folder.
set -euo pipefail
if [[ -n "${ANLAM_TEST_DATA:-}" ]]; then
    ANLAM_TEST_DATA=$(cd "$ANLAM_TEST_DATA" && pwd)
    set -- --include-ignored "$@"
fi
cd "$(dirname "$0")"
cargo test --locked --no-fail-fast -- "$@"
