"""Starting a command, and ending it with everything that it started."""

import os
import shutil
import signal
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from toolcat.live.transport import ServerError

_GRACE_SECONDS = 1.0


def start(command: Sequence[str], environment: Mapping[str, str], cwd: Path | None) -> "ProcessTree":
    if cwd and not cwd.is_dir():
        raise ServerError(f"cannot start in {cwd}: no such folder")
    program = command[0]
    try:
        is_path = "/" in program or os.sep in program
        wanted = str(Path(cwd or "", program).absolute()) if is_path else program
        # `which` searches the server's PATH, not ours, and finds `npx.cmd` on Windows.
        found = shutil.which(wanted, path=environment.get("PATH"))
        if not found and not is_path:
            hint = "; give the program and each argument as separate words" if " " in program else ""
            raise ServerError(f"cannot start `{program}`: not found on PATH{hint}")
        process = subprocess.Popen(
            [Path(found or wanted).absolute(), *command[1:]],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            bufsize=0,
            cwd=cwd,
            env=environment,
            start_new_session=True,
        )
    except (OSError, ValueError) as error:
        raise ServerError(f"cannot start `{program}`: {getattr(error, 'strerror', None) or error}") from None
    return ProcessTree(process)


if sys.platform == "win32":
    import ctypes
    from ctypes import wintypes

    class ProcessTree:
        """A job object holds the process and those that it starts."""

        def __init__(self, process: subprocess.Popen[bytes]) -> None:
            self.process = process
            self._kernel = ctypes.WinDLL("kernel32")
            self._kernel.CreateJobObjectW.restype = self._kernel.OpenProcess.restype = wintypes.HANDLE
            self._job = wintypes.HANDLE(self._kernel.CreateJobObjectW(None, None))
            set_quota_and_terminate = 0x0101
            handle = wintypes.HANDLE(self._kernel.OpenProcess(set_quota_and_terminate, False, process.pid))
            self._kernel.AssignProcessToJobObject(self._job, handle)
            self._kernel.CloseHandle(handle)

        def note_descendants(self) -> None:
            """The job object already knows them."""

        def end(self) -> None:
            with suppress(subprocess.TimeoutExpired):
                self.process.wait(_GRACE_SECONDS)
            self._kernel.TerminateJobObject(self._job, 1)
            self._kernel.CloseHandle(self._job)
            self.process.kill()
            self.process.wait()

else:

    class ProcessTree:
        """The process leads its own process group."""

        def __init__(self, process: subprocess.Popen[bytes]) -> None:
            self.process = process
            self._groups = {process.pid}

        def note_descendants(self) -> None:
            """Some leave the group, and can be traced only while their parents live."""
            children = defaultdict(list)
            for pid, parent, group, session in _running_processes():
                children[parent].append((pid, group))
                if session == self.process.pid:
                    self._groups.add(group)
            parents = [self.process.pid] if self.process.poll() is None else []
            while parents:
                for pid, group in children.pop(parents.pop(), ()):
                    self._groups.add(group)
                    parents.append(pid)

        def end(self) -> None:
            with suppress(subprocess.TimeoutExpired):
                self.process.wait(_GRACE_SECONDS)
            for number in (signal.SIGTERM, signal.SIGKILL):
                self._signal(number)
                give_up = time.monotonic() + _GRACE_SECONDS
                while self._is_running() and time.monotonic() < give_up:
                    time.sleep(0.02)

        def _signal(self, number: int) -> None:
            for group in list(self._groups):
                try:
                    os.killpg(group, number)
                except OSError:
                    self._groups.remove(group)

        def _is_running(self) -> bool:
            self.process.poll()
            self._signal(0)
            if not self._groups:
                return False
            # Where nothing reaps orphans, as in many containers, the dead stay in their group.
            running = {group for _, _, group, _ in _running_processes()}
            return not running or bool(running & self._groups) or self.process.poll() is None

    def _running_processes() -> list[tuple[int, int, int, int]]:
        """Each one's id, parent, group and session. Empty on systems without /proc."""
        rows = []
        with suppress(OSError):
            for folder in Path("/proc").iterdir():
                if folder.name.isdigit():
                    with suppress(OSError, ValueError):
                        state, parent, group, session = (folder / "stat").read_bytes().rpartition(b")")[2].split()[:4]
                        if state != b"Z":
                            rows.append((int(folder.name), int(parent), int(group), int(session)))
        return rows
