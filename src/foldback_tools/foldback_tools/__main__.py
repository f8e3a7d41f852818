"""`python -m foldback_tools` is the `foldback` command."""

from foldback_tools.cli import main

if __name__ == "__main__":
    main()
