"""workload.py USER MIB busy|idle: holds memory on the first visible GPU as USER, until its standard input closes.

It needs only the driver, which compiles the kernel. It starts as root, as USER may be unable to read these files.
"""

import ctypes
import os
import pwd
import select
import sys
from pathlib import Path

BURST_SECONDS = 0.01
PR_SET_DUMPABLE = 4

# One thread watches the GPU's clock for the given time.
PTX = b"""
.version 6.3
.target sm_50
.address_size 64
.visible .entry spin(.param .u64 nanoseconds)
{
  .reg .u64 %length, %end, %now;
  .reg .pred %early;
  ld.param.u64 %length, [nanoseconds];
  mov.u64 %now, %globaltimer;
  add.u64 %end, %now, %length;
again:
  mov.u64 %now, %globaltimer;
  setp.lt.u64 %early, %now, %end;
  @%early bra again;
  ret;
}
"""


class Cuda:
    def __init__(self) -> None:
        try:
            self._library = ctypes.CDLL("libcuda.so.1")
        except OSError as error:
            sys.exit(f"{error}; add the NVIDIA driver's folder to LD_LIBRARY_PATH")

    def call(self, name: str, *arguments: object) -> None:
        if code := getattr(self._library, name)(*arguments):
            text = ctypes.c_char_p(b"an unknown error")
            self._library.cuGetErrorName(code, ctypes.byref(text))
            sys.exit(f"{name} failed with {(text.value or b'').decode()} ({code})")

    def handle(self, name: str, *arguments: object) -> ctypes.c_void_p:
        """For a function whose first parameter receives a handle or an address."""
        result = ctypes.c_void_p()
        self.call(name, ctypes.byref(result), *arguments)
        return result


def become(user: str) -> None:
    account = pwd.getpwnam(user)
    # Some systems keep the device files for a group.
    os.setgroups(list({path.stat().st_gid for path in Path("/dev").glob("nvidia*")} - {0}))
    os.setgid(account.pw_gid)
    os.setuid(account.pw_uid)
    # A change of user gives our files in /proc to root, unlike those of any real workload.
    ctypes.CDLL(None).prctl(PR_SET_DUMPABLE, ctypes.c_ulong(1))


def main(user: str, mebibytes: str, mode: str) -> None:
    cuda = Cuda()
    become(user)
    cuda.call("cuInit", 0)
    device = ctypes.c_int()
    cuda.call("cuDeviceGet", ctypes.byref(device), 0)
    cuda.call("cuCtxSetCurrent", cuda.handle("cuDevicePrimaryCtxRetain", device))
    cuda.handle("cuMemAlloc_v2", ctypes.c_size_t(int(mebibytes) << 20))
    kernel = cuda.handle("cuModuleGetFunction", cuda.handle("cuModuleLoadData", PTX), b"spin")
    nanoseconds = ctypes.c_uint64(int(BURST_SECONDS * 1e9))
    parameters = (ctypes.c_void_p * 1)(ctypes.addressof(nanoseconds))

    def work() -> None:
        if mode == "busy":
            cuda.call("cuLaunchKernel", kernel, 1, 1, 1, 1, 1, 1, 0, None, parameters, None)
            cuda.call("cuCtxSynchronize")

    work()
    print("ready", flush=True)
    # A rest as long as each burst makes a utilisation of about a half.
    while not select.select([sys.stdin], [], [], BURST_SECONDS)[0]:
        work()


if __name__ == "__main__":
    main(*sys.argv[1:])
