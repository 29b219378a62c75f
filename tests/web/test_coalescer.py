import asyncio

from cobid.web.coalescer import Coalescer


def ask_all(questions):
    calls = []

    def invert(numbers):
        calls.append(numbers)
        return [1 / number for number in numbers]

    async def run():
        coalescer = Coalescer(invert)
        return await asyncio.gather(*(coalescer.ask(*question) for question in questions), return_exceptions=True)

    return asyncio.run(run()), calls


def test_only_questions_with_one_key_share_a_call_and_keys_take_turns():
    answers, calls = ask_all([("b" if number == 2 else "a", number) for number in range(1, 71)])
    assert answers == [1 / number for number in range(1, 71)]
    assert calls == [[1, *range(3, 66)], [2], list(range(66, 71))]


def test_a_fault_reaches_only_its_own_question():
    (first, fault, last), _ = ask_all([("a", 2), ("a", 0), ("a", 4)])
    assert (first, type(fault), last) == (0.5, ZeroDivisionError, 0.25)
