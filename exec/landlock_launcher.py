"""A script that runs a command under Landlock: `FILTER ACCESS:PATH ... -- COMMAND ...`.

Landlock does not cover a file's mode or times. The filter hands those calls to this process, which stays outside,
and makes the change itself if the file is in a writable folder. It starts for each command, so it imports little.
"""

import _socket
import ctypes
import errno
import os
import select
import stat
import struct
import sys

ABI = 6
CREATE_RULESET, ADD_RULE, RESTRICT_SELF = 444, 445, 446
EXECUTE, WRITE_FILE, READ_FILE, READ_DIR, MAKE_CHAR, MAKE_BLOCK, TRUNCATE = (1 << n for n in (0, 1, 2, 3, 6, 11, 14))
EVERYTHING = (1 << 16) - 1
ACCESS = {
    "list": READ_DIR,
    "read": EXECUTE | READ_FILE | READ_DIR,
    "device": READ_FILE | WRITE_FILE | TRUNCATE,
    "write": EVERYTHING & ~(MAKE_CHAR | MAKE_BLOCK),
}
SIGNALS_AND_ABSTRACT_SOCKETS = 3
PR_SET_NO_NEW_PRIVS, CAPABILITY_VERSION = 38, 0x20080522
RECEIVE_CALL, SEND_ANSWER = 0xC0502100, 0xC0182101
AT_FDCWD, AT_SYMLINK_NOFOLLOW = -100, 0x100
SECCOMP, CHMOD, FCHMOD, FCHMODAT = (277, -1, 52, 53) if os.uname().machine == "aarch64" else (317, 90, 91, 268)

libc = ctypes.CDLL(None, use_errno=True)


def main() -> int:
    divide = sys.argv.index("--")
    rules = [(word.partition(":")[0], word.partition(":")[2]) for word in sys.argv[2:divide]]
    command = sys.argv[divide + 1 :]
    if (found := libc.syscall(CREATE_RULESET, None, 0, 1)) < ABI:
        sys.exit(f"this kernel has Landlock ABI {max(found, 0)}, and {ABI} is needed")
    checked(libc.prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0))
    checked(libc.capset(struct.pack("Ii", CAPABILITY_VERSION, 0), bytes(24)))
    ours, theirs = _socket.socketpair()
    child = os.fork()
    if child == 0:
        restrict_files(rules)
        listener = install_filter(bytes.fromhex(sys.argv[1]))
        theirs.sendmsg([b"."], [(_socket.SOL_SOCKET, _socket.SCM_RIGHTS, struct.pack("i", listener))])
        for ignored_by_python in (13, 25):  # SIGPIPE, SIGXFSZ
            libc.signal(ignored_by_python, None)
        os.execv(command[0], command)
    theirs.close()
    writable = tuple(f"{path}/" for access, path in rules if access == "write")
    for _, _, data in ours.recvmsg(1, _socket.CMSG_SPACE(4))[1]:
        listener, ended = struct.unpack("i", data)[0], os.pidfd_open(child)
        while ended not in select.select([listener, ended], [], [])[0]:
            answer_call(listener, writable)
    code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    return code if code >= 0 else 128 - code


def checked(result: int) -> int:
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result


def restrict_files(rules: list[tuple[str, str]]) -> None:
    ruleset = checked(
        libc.syscall(CREATE_RULESET, struct.pack("QQQ", EVERYTHING, 0, SIGNALS_AND_ABSTRACT_SOCKETS), 24, 0)
    )
    for access, path in rules:
        target = os.open(path, os.O_PATH)
        rights = ACCESS[access] if stat.S_ISDIR(os.fstat(target).st_mode) else ACCESS[access] & ~READ_DIR
        checked(libc.syscall(ADD_RULE, ruleset, 1, struct.pack("=Qi", rights, target), 0))
        os.close(target)
    checked(libc.syscall(RESTRICT_SELF, ruleset, 0))


def install_filter(code: bytes) -> int:
    """Returns the descriptor on which the calls that the filter asks about arrive."""
    buffer = ctypes.create_string_buffer(code)
    return checked(libc.syscall(SECCOMP, 1, 8, struct.pack("HP", len(code) // 8, ctypes.addressof(buffer))))


def answer_call(listener: int, writable: tuple[str, ...]) -> None:
    call = ctypes.create_string_buffer(80)
    if libc.ioctl(listener, ctypes.c_ulong(RECEIVE_CALL), call) < 0:
        return  # the caller has ended
    identity, pid, _, number, _, _, *arguments = struct.unpack("QIIiIQ6Q", call.raw)
    failure = 0
    try:
        change_file(pid, number, arguments, writable)
    except OSError as error:
        failure = error.errno or errno.EPERM
    except OverflowError:
        failure = errno.EFAULT
    libc.ioctl(listener, ctypes.c_ulong(SEND_ANSWER), struct.pack("QqiI", identity, 0, -failure, 0))


def change_file(pid: int, number: int, arguments: list[int], writable: tuple[str, ...]) -> None:
    """The file is opened first, then checked and changed through that descriptor, so a swapped link gains nothing."""
    if number == CHMOD:
        arguments = [AT_FDCWD, *arguments]
    elif number == FCHMOD:
        arguments = [arguments[0], 0, arguments[1]]
    sets_mode = number in (CHMOD, FCHMOD, FCHMODAT)
    folder, name, value = ctypes.c_int(arguments[0]).value, arguments[1], arguments[2]
    path = os.fsdecode(read_memory(pid, name, 4096).partition(b"\0")[0]) if name else ""
    start = f"/proc/{pid}/cwd" if folder == AT_FDCWD else f"/proc/{pid}/fd/{folder}"
    path = os.path.join(start, path.replace("/proc/self/", f"/proc/{pid}/")) if path else start
    keep_link = name and not sets_mode and arguments[3] & AT_SYMLINK_NOFOLLOW
    target = os.open(path, os.O_PATH | (os.O_NOFOLLOW if keep_link else 0))
    try:
        handle = f"/proc/self/fd/{target}"
        if not f"{os.readlink(handle)}/".startswith(writable):
            raise OSError(errno.EPERM, "outside the writable folders")
        if sets_mode:
            os.chmod(handle, value & 0o1777)
        else:
            times = read_memory(pid, value, 32).ljust(32, b"\0") if value else None
            checked(libc.utimensat(AT_FDCWD, handle.encode(), times, 0))
    finally:
        os.close(target)


def read_memory(pid: int, address: int, size: int) -> bytes:
    with open(f"/proc/{pid}/mem", "rb", buffering=0) as memory:
        return os.pread(memory.fileno(), size, address)


if __name__ == "__main__":
    sys.exit(main())
