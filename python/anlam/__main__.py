"""The `anlam` command, which is the same code as the binary."""

import sys

from anlam import _native


def main() -> None:
    sys.exit(_native.main(["anlam", *sys.argv[1:]]))


if __name__ == "__main__":
    main()
