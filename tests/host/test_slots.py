import asyncio
import random

import pytest

from protoagent.sdk import FleetLimits, Shared, Slots, backoff


async def settle():
    for _ in range(10):
        await asyncio.sleep(0)


async def test_owners_are_served_in_turn_and_each_in_order():
    slots, served, waited = Slots(1), [], []

    async def job(name):
        async def on_wait():
            waited.append(name)

        async with slots.take(name[0], on_wait):
            served.append(name)

    async with slots.take("a"):
        jobs = [asyncio.create_task(job(name)) for name in ("a1", "a2", "a3", "b1", "c1", "b2")]
        await settle()
        assert (slots.in_use, slots.waiting) == (1, 6)
    await asyncio.gather(*jobs)
    await job("d1")
    assert served == ["a1", "b1", "c1", "a2", "b2", "a3", "d1"]
    assert waited == ["a1", "a2", "a3", "b1", "c1", "b2"]


async def test_resizing_starts_those_that_wait_and_ends_none_that_run():
    slots, ends = Slots(1), [asyncio.Event() for _ in range(4)]

    async def job(end):
        async with slots.take("a"):
            await end.wait()

    jobs = [asyncio.create_task(job(end)) for end in ends]
    await settle()
    slots.resize(3)
    slots.resize(1)
    ends[0].set()
    await settle()
    assert (slots.in_use, slots.waiting) == (2, 1)
    for end in ends:
        end.set()
    await asyncio.gather(*jobs)


async def test_a_failing_on_wait_leaves_the_queue():
    async def fail():
        raise OSError

    slots = Slots(0)
    with pytest.raises(OSError):
        async with slots.take("a", fail):
            pass
    assert (slots.in_use, slots.waiting) == (0, 0)


@pytest.mark.parametrize("seed", range(20))
async def test_no_cancellation_loses_a_slot_or_lets_in_too_many(seed):
    chance, slots, running, most = random.Random(seed), Slots(3), set(), 0

    async def job(number):
        nonlocal most
        async with slots.take(chance.choice("abcd"), lambda: asyncio.sleep(0)):
            running.add(number)
            most = max(most, len(running))
            try:
                for _ in range(chance.randrange(1, 4)):
                    await asyncio.sleep(0)
            finally:
                running.remove(number)

    jobs = [asyncio.create_task(job(number)) for number in range(60)]
    for _ in range(40):
        await asyncio.sleep(0)
        chance.choice(jobs).cancel()
    await asyncio.wait(jobs, timeout=30)
    assert all(it.cancelled() or it.result() is None for it in jobs)
    assert (most, slots.in_use, slots.waiting) == (3, 0, 0)


def test_slots_have_no_bound_until_there_are_limits():
    shared = Shared()
    assert [shared.coders.size, shared.gates.size, shared.clones.size] == [None] * 3
    shared.set_limits(FleetLimits(max_coders=1))
    assert [shared.coders.size, shared.gates.size, shared.clones.size] == [1, 2, 4]


def test_the_wait_doubles_up_to_the_longest():
    assert [backoff(failures, 2, 60) for failures in (0, 1, 2, 3, 6, 10**6)] == [0, 2, 4, 8, 60, 60]
