"""The submitted program's name and size limit, which the workspace and the clean room must agree on."""

PROGRAM = "program.py"
MAX_PROGRAM_BYTES = 64 << 10
