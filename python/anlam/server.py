"""The explorer and its HTTP API, served from a background thread."""

from __future__ import annotations

import atexit
import threading
from collections.abc import Iterable
from typing import TYPE_CHECKING, Self, Unpack

from anlam import _native
from anlam._options import Options, arguments, command, listed, spelled
from anlam._watch import Stage, Watcher

if TYPE_CHECKING:
    from anlam._sources import File
    from anlam.options import ServeOptions


class _Stop(Exception):
    pass


class _Stoppable(Watcher):
    is_stopped = False

    def show(self, stage: Stage | None) -> None:
        super().show(stage)
        if self.is_stopped:
            raise _Stop


class Server:
    """A running server. It stops with `stop()`, at the end of a `with` block, or when Python exits."""

    url: str
    """The explorer's address."""

    def __init__(self, models: list[File], options: Options) -> None:
        from concurrent.futures import Future

        own = arguments(
            "serve", {name: value for name, value in options.items() if name not in ("threads", "quiet", "seed")}
        )
        started: Future[str] = Future()

        def run() -> None:
            try:
                _native.serve([*own, "--", *map(spelled, models)], started.set_result, self._watcher)
            except _Stop:
                pass
            except Exception as error:
                started.set_exception(error)

        self._watcher, self._thread = _Stoppable(options), threading.Thread(target=run, daemon=True)
        self._thread.start()
        atexit.register(self.stop)
        try:
            self.url = started.result()
        except BaseException:
            self.stop()
            raise

    def wait(self) -> None:
        """Blocks until it has stopped, or until Ctrl-C."""
        self._thread.join()

    def stop(self) -> None:
        """Finishes the requests under way, and frees the port."""
        self._watcher.is_stopped = True
        self.wait()
        atexit.unregister(self.stop)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def __repr__(self) -> str:
        return f"<the explorer at {self.url}>"

    def _repr_html_(self) -> str:
        return f'The explorer is at <a href="{self.url}" target="_blank">{self.url}</a>'


@command("serve")
def serve(models: File | Iterable[File] = (), **options: Unpack[ServeOptions]) -> Server:
    """Starts the explorer on these models, or on the bundled ones, and returns once it answers."""
    return Server(listed(models), options)
