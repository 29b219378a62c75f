"""Answering requests that arrive together with one call.

Most of the time of one small question is fixed cost in Python, for which threads only queue. Requests that come while
one call runs therefore share the next. None waits for company.
"""

import asyncio
from collections.abc import Callable
from typing import Generic, TypeVar

from fastapi.concurrency import run_in_threadpool

Q = TypeVar("Q")
A = TypeVar("A")
_MOST = 64


class Coalescer(Generic[Q, A]):
    """`work` takes questions that share a key, and gives an answer for each."""

    def __init__(self, work: Callable[[list[Q]], list[A]]) -> None:
        self._work = work
        self._waiting: dict[str, list[tuple[Q, asyncio.Future[A]]]] = {}
        self._draining: asyncio.Task[None] | None = None

    async def ask(self, key: str, question: Q) -> A:
        answer: asyncio.Future[A] = asyncio.get_running_loop().create_future()
        self._waiting.setdefault(key, []).append((question, answer))
        if self._draining is None or self._draining.done():
            self._draining = asyncio.create_task(self._drain())
        return await asyncio.shield(answer)

    async def _drain(self) -> None:
        while self._waiting:
            waiting = self._waiting.pop(key := next(iter(self._waiting)))
            if waiting[_MOST:]:
                self._waiting[key] = waiting[_MOST:]
            await self._answer(waiting[:_MOST])

    async def _answer(self, batch: list[tuple[Q, asyncio.Future[A]]]) -> None:
        try:
            answers = await run_in_threadpool(self._work, [question for question, _ in batch])
        except asyncio.CancelledError:
            raise
        except BaseException as error:  # a panic in Polars is no Exception
            if len(batch) == 1:
                batch[0][1].set_exception(error)
            else:  # one request's fault must not fail the others
                for one in batch:
                    await self._answer([one])
        else:
            for (_, future), answer in zip(batch, answers, strict=True):
                future.set_result(answer)
