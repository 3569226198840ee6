#!/usr/bin/env bash
# Builds the wheel, installs it with every extra in a virtual environment, and runs pytest with these arguments.
# ANLAM_VENV names the environment's folder. Spark's tests are skipped without Java.
set -euo pipefail
cd "$(dirname "$0")/.."
venv=${ANLAM_VENV:-target/python-tests}
pip=("$venv/bin/pip" install --quiet --disable-pip-version-check --no-compile)

python3 -m venv "$venv"
"${pip[@]}" --requirement python/requirements.txt
rm -rf "$venv/wheel"
"$venv/bin/maturin" build --quiet --profile dev --compression-method stored --out "$venv/wheel"
wheel=$(echo "$venv"/wheel/anlam-*-abi3-*.whl)
"${pip[@]}" --no-deps --force-reinstall "$wheel"
"${pip[@]}" --no-index "$wheel[arrow,gensim,pandas,sklearn,spacy,spark]"
"$venv/bin/pytest" "$@"
