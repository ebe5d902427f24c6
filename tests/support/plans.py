"""A graph of work that is edited in-process, by the PM's own rules."""

from protoagent_plugins.portfolio.work.arguments import Entry
from protoagent_plugins.portfolio.work.draft import Draft
from protoagent_plugins.portfolio.work.graph import Graph
from protoagent_plugins.portfolio.work.planner import Waiting, apply_edit
from protoagent_plugins.portfolio.work.records import Node
from protoagent_plugins.project_board.api import Brief


def node(name):
    return Node(*name.split(":"))


def board(**lanes):
    return {name: Brief(name, f"Title of {name}", lane) for name, lane in lanes.items()}


def entry(waiter, *blockers, title="", spec="S", **more):
    work = {"title": title, "spec": spec} if title else {}
    given = Entry(board=node(waiter).board, label=node(waiter).feature, blockers=list(blockers), **work, **more)
    return Waiting(node(waiter), list(map(node, blockers)), given)


class Plan:
    def __init__(self, mirrors=None):
        self.graph, self.mirrors = Graph(), mirrors or {}

    def do(self, change):
        draft = Draft(self.graph)
        try:
            result = change(draft)
        finally:
            made = draft.take_back()
        self.graph.apply(made)
        return result

    def edit(self, *entries, remove=(), drop=()):
        return self.do(lambda draft: apply_edit(draft, self.mirrors, "pm", entries, remove, list(map(node, drop))))

    def link(self, waiter, *blockers, **more):
        return self.graph.links[self.edit(entry(waiter, *blockers, **more)).links[0]]

    def send(self, label, feature):
        self.do(lambda draft: draft.put_item(self.item(label).changed(state="sent", feature=feature)))

    def item(self, label):
        return self.graph.items[node(label)]
