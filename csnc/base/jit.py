"""How kernels are compiled. Import it only from a module of kernels: numba is slow to load."""

import hashlib
import inspect
import logging
import re
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from types import ModuleType, SimpleNamespace
from typing import Any, TypeVar, cast

import numba
from numba.core import caching, codegen, compiler, event

from csnc.base.clock import pauses
from csnc.base.collector import collector_paused

Function = TypeVar("Function", bound=Callable[..., Any])
OPTIONS = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}
IMPORT = re.compile(r"^from (\S+) import (\([^)]*|.*)", re.MULTILINE)


@cache
def _digests(module: ModuleType) -> frozenset[bytes]:
    """Of a module's source, and of all that it imports from its own package, however indirectly."""
    source, package = inspect.getsource(module), module.__name__.partition(".")[0]
    digests = {hashlib.sha256(source.encode()).digest()}
    for origin, names in IMPORT.findall(source):
        if origin.partition(".")[0] == package:
            for name in re.findall(r"\w+", names):
                digests |= _digests(sys.modules.get(f"{origin}.{name}", sys.modules[origin]))
    return frozenset(digests)


class _OptionalCache(caching.FunctionCache):  # type: ignore[misc]
    """numba's own lets a full disk or a damaged file end the call, though the cache only saves time."""

    def __init__(self, function: Any) -> None:
        super().__init__(function)
        # numba watches only the kernel's own file, though it compiles in helpers and constants from others.
        self._cache_file._source_stamp = _digests(sys.modules[function.__module__])

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            return super().load_overload(signature, context)
        except Exception:  # Unpickling a damaged file can raise anything.
            self._forget()
            return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        try:
            super().save_overload(signature, compiled)
        except Exception:  # Saving reads the index too. It writes that first, so it may now point to stale code.
            self._forget()

    def _forget(self) -> None:
        with suppress(OSError):
            self.flush()


class _KernelCompiler(compiler.Compiler):  # type: ignore[misc]
    def compile_extra(self, function: Any) -> Any:
        with collector_paused():
            return super().compile_extra(function)


def kernel(function: Function) -> Function:
    """A serial kernel that releases the GIL. It allocates nothing, so it needs no reference counts."""
    dispatcher = numba.njit(nogil=True, pipeline_class=_KernelCompiler, **OPTIONS)(function)
    with suppress(RuntimeError, OSError):  # There is no folder for a cache, or no source to key it on.
        dispatcher._cache = _OptionalCache(function)  # What cache=True does, which takes no class of ours.
    return cast(Function, dispatcher)


class _LinkedOnly(codegen.JITCodeLibrary):  # type: ignore[misc]
    """numba would optimise a helper and make machine code of it, and then do both again in each of its callers."""

    @property
    def codegen(self) -> Any:
        """With no machine code there is nowhere to put an environment, which only Python objects would need."""
        return SimpleNamespace(set_env=lambda name, environment: None)

    def _optimize_final_module(self) -> None:
        """The kernel that it ends up in does that."""

    def _finalize_final_module(self) -> None:
        self._finalized = True


class _HelperCompiler(compiler.Compiler):  # type: ignore[misc]
    def compile_extra(self, function: Any) -> Any:
        self.state.library = _LinkedOnly(self.state.targetctx.codegen(), function.__qualname__)
        return super().compile_extra(function)


HELPER = {"no_cpython_wrapper": True, "pipeline_class": _HelperCompiler, **OPTIONS}


def inlined(function: Function) -> Function:
    """A helper for kernels, which Python cannot call."""
    return cast(Function, numba.njit(forceinline=True, **HELPER)(function))


def subroutine(function: Function) -> Function:
    """A helper that is too long to inline. Python cannot call it either, which saves compiling a wrapper."""
    return cast(Function, numba.njit(**HELPER)(function))


def load_for(function: Any, *arguments: Any) -> None:
    """Compiles or loads a kernel for arguments of these types, without running it."""
    function.compile(tuple(map(numba.typeof, arguments)))


def is_loaded(function: Any) -> bool:
    return bool(function.signatures)


class _Pauser(event.Listener):  # type: ignore[misc]
    """numba holds this lock just while it compiles a kernel or loads one."""

    def on_start(self, started: Any) -> None:
        pauses.begin()

    def on_end(self, ended: Any) -> None:
        pauses.end()


class _Announcer(event.Listener):  # type: ignore[misc]
    """Logs once that the wait is for kernels. It is not called for those that load from the cache."""

    has_spoken = False

    def on_start(self, started: Any) -> None:
        if not self.has_spoken and started.data["dispatcher"].py_func.__module__.startswith("csnc."):
            self.has_spoken = True
            logging.getLogger("csnc").info("compiling the kernels that this needs; later runs reuse them")

    def on_end(self, ended: Any) -> None:
        """numba asks for both ends."""


event.register("numba:compile", _Announcer())
event.register("numba:compiler_lock", _Pauser())
