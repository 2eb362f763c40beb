"""`python run_task.py TASK ...` is `blindrepro run TASK ...`."""

import sys

if __name__ == "__main__":
    try:
        from blindrepro.cli import main
    except ModuleNotFoundError as error:
        print(f"error: {error.name} is not installed; run `pip install -r requirements.txt` first", file=sys.stderr)
        sys.exit(3)
    main(["run", *sys.argv[1:]])
