slug: parent
name: Parent
callable_flows:
  - {flow: worker, max_children: 30, max_usd_per_child: 2}
  - {flow: parent, max_children: 2}
  - {flow: ghost}
config: {git_clone_config: {branch: main, depth: 1}}
