"""`python -m linecheck` runs the command."""

from linecheck.cli import main

if __name__ == "__main__":
    main()
