"""The work of a run: a random graph, in waves so that it can be let out as the faults land."""

from dataclasses import dataclass, field

HELD_IN_A_WAVE = 5


@dataclass(frozen=True)
class Piece:
    title: str
    board: str
    blockers: tuple["Piece", ...] = field(default=(), repr=False, compare=False)


@dataclass(frozen=True)
class Wave:
    opener: Piece
    """Waits in a backlog. The first blocker of each held piece is this or another of the wave."""
    held: list[Piece]
    direct: Piece
    """Dispatched with a key, and held by nothing."""

    @property
    def pieces(self):
        return [self.opener, *self.held, self.direct]


def make_waves(random, boards, held):
    waves, earlier = [], []
    for number, first in enumerate(range(0, held, HELD_IN_A_WAVE)):
        pieces = [Piece(f"opener-{number}", random.choice(boards))]
        for index in range(first, min(first + HELD_IN_A_WAVE, held)):
            nearby = [*earlier[-12:], *pieces]
            blockers = [random.choice(pieces[-3:]), *random.sample(nearby, min(random.randint(0, 3), len(nearby)))]
            unique = {it.title: it for it in blockers}
            pieces.append(Piece(f"held-{index}", random.choice(boards), tuple(unique.values())))
        waves.append(Wave(pieces[0], pieces[1:], Piece(f"direct-{number}", random.choice(boards))))
        earlier += pieces
    return waves
