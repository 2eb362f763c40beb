"""`python mcp_server.py ...` is `blindrepro mcp ...`."""

import sys

if __name__ == "__main__":
    try:
        from blindrepro.cli import main
    except ModuleNotFoundError as error:
        print(f"error: {error.name} is not installed; run `pip install -r requirements.txt` first", file=sys.stderr)
        sys.exit(3)
    main(["mcp", *sys.argv[1:]])
